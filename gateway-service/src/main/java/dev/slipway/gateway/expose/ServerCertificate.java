package dev.slipway.gateway.expose;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.keys.Certificates;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.trust.OwnKey;
import dev.slipway.trust.Pin;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.stereotype.Component;

/** The certificate of the exposed port: the installation's own, which is renewed, or a given one, which is read anew. */
@Component
public final class ServerCertificate {

    private static final Logger log = LoggerFactory.getLogger(ServerCertificate.class);
    private static final Duration LOOK_INTERVAL = Duration.ofMinutes(1);
    private static final Duration RENEWED_BEFORE = Duration.ofDays(60);

    private final JoinSettings settings;
    private final InstallationKey installation;
    private final Path folder;
    private final Clock clock;
    private OwnKey.@Nullable Certified shown;
    private Instant lookedAt = Instant.EPOCH;

    ServerCertificate(JoinSettings settings, GatewaySettings gateway, InstallationKey installation, Clock clock) {
        this.settings = settings;
        this.installation = installation;
        this.folder = gateway.dataDir();
        this.clock = clock;
    }

    /** Of the key that the exposed port proves. Empty if none is exposed. */
    public Optional<Pin> pin() {
        return settings.exposed().map(port -> Pin.of(current().chain().get(0).getPublicKey()));
    }

    /** Only the first call can fail. Later, files that are half replaced leave the last certificate in use. */
    synchronized OwnKey.Certified current() {
        Instant now = clock.instant();
        if (shown == null || Duration.between(lookedAt, now).abs().compareTo(LOOK_INTERVAL) > 0) {
            lookedAt = now;
            try {
                shown = load(now);
            } catch (IOException | GeneralSecurityException | IllegalStateException e) {
                if (shown == null) {
                    throw new IllegalStateException("the exposed port has no certificate: " + e);
                }
                log.warn("Keeping the certificate that is in use: {}", e.toString());
            }
        }
        return shown;
    }

    private OwnKey.Certified load(Instant now) throws IOException, GeneralSecurityException {
        KeyPair own = installation.pair();
        X509Certificate ours = renewed(own, now);
        Path file = settings.certificate();
        if (file == null) {
            return new OwnKey.Certified(own.getPrivate(), List.of(ours));
        }
        List<X509Certificate> chain = new ArrayList<>(PemContent.load(file).getCertificates());
        PrivateKey key = requireNonNull(
                PemContent.load(requireNonNull(settings.certificateKey())).getPrivateKey());
        requirePair(key, chain.get(0).getPublicKey());
        // Browsers pass over these two. They lead a node from its pin to the given key, whoever has certified that.
        chain.add(Certificates.forServer(chain.get(0).getPublicKey(), own.getPrivate(), hosts(), now));
        chain.add(ours);
        return new OwnKey.Certified(key, chain);
    }

    /** It is kept in a file, so that what a browser or curl was told to trust outlasts a restart. */
    private X509Certificate renewed(KeyPair own, Instant now) throws IOException, GeneralSecurityException {
        Path file = folder.resolve("certificate.pem");
        String heading = "For " + hosts() + " with the pin " + installation.pin() + "\n";
        if (Files.exists(file) && Files.readString(file).startsWith(heading)) {
            X509Certificate kept = PemContent.load(file).getCertificates().get(0);
            if (now.isAfter(kept.getNotBefore().toInstant())
                    && now.plus(RENEWED_BEFORE).isBefore(kept.getNotAfter().toInstant())) {
                return kept;
            }
        }
        X509Certificate made = Certificates.forServer(own.getPublic(), own.getPrivate(), hosts(), now);
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(made.getEncoded());
        Path draft = Files.writeString(
                folder.resolve("certificate.new"),
                heading + "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        return made;
    }

    private List<String> hosts() {
        return List.of(URI.create(settings.url().orElseThrow()).getHost().replaceAll("[\\[\\]]", ""));
    }

    private static void requirePair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        var signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        if (!signature.verify(signed)) {
            throw new InvalidKeyException("the key is not that of the first certificate");
        }
    }
}
