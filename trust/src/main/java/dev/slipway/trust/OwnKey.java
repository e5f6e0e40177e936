package dev.slipway.trust;

import static java.util.Objects.requireNonNull;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Shows one key, whichever authorities the other side names. It is asked for at each handshake, so it can be renewed. */
public final class OwnKey extends X509ExtendedKeyManager {

    public record Certified(PrivateKey key, List<X509Certificate> chain) {}

    private final Supplier<Certified> current;

    /** The last two, by alias, so that a handshake which spans a renewal gets a key and a chain that belong together. */
    private final Map<String, Certified> recent = new LinkedHashMap<>();

    public OwnKey(Supplier<Certified> current) {
        this.current = current;
    }

    @Override
    public synchronized X509Certificate[] getCertificateChain(String alias) {
        return requireNonNull(recent.get(alias)).chain().toArray(X509Certificate[]::new);
    }

    @Override
    public synchronized PrivateKey getPrivateKey(String alias) {
        return requireNonNull(recent.get(alias)).key();
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
        return Stream.ofNullable(alias(type)).toArray(String[]::new);
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
        return getClientAliases(type, issuers);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
        return alias(types);
    }

    @Override
    public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
        return alias(type);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
        return alias(type);
    }

    private synchronized @Nullable String alias(String... types) {
        Certified now = current.get();
        String alias = Integer.toString(now.chain().hashCode());
        recent.put(alias, now);
        if (recent.size() > 2) {
            recent.remove(recent.keySet().iterator().next());
        }
        return List.of(types).contains(now.key().getAlgorithm()) ? alias : null;
    }
}
