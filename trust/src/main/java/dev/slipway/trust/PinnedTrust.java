package dev.slipway.trust;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Trusts a server by its pin. It takes any client, since a client's key means nothing until its server has looked it up.
 */
public final class PinnedTrust extends X509ExtendedTrustManager {

    private final Predicate<List<X509Certificate>> pinned;
    private final Function<Pin, CertificateException> refusal;
    private final boolean orAuthorities;

    private PinnedTrust(
            Predicate<List<X509Certificate>> pinned,
            Function<Pin, CertificateException> refusal,
            boolean orAuthorities) {
        this.pinned = pinned;
        this.refusal = refusal;
        this.orAuthorities = orAuthorities;
    }

    public static PinnedTrust of(Pin pin) {
        return new PinnedTrust(pin::vouchesFor, found -> new WrongPinException(pin, found), false);
    }

    /** For a server, which is the client of nobody. */
    public static PinnedTrust ofNoServer() {
        return new PinnedTrust(chain -> false, found -> new CertificateException("no server is trusted"), false);
    }

    /** Also trusts a proxy that ends TLS, if Java's authorities have certified it for the host's name. */
    public PinnedTrust orAuthorities() {
        return new PinnedTrust(pinned, refusal, true);
    }

    /** @param own null for a client that shows no key */
    public SSLContext context(@Nullable OwnKey own) {
        try {
            var context = SSLContext.getInstance("TLS");
            context.init(own == null ? new KeyManager[0] : new KeyManager[] {own}, new TrustManager[] {this}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        check(chain, () -> authorities().checkServerTrusted(chain, type, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        check(chain, () -> authorities().checkServerTrusted(chain, type, engine));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        check(chain, () -> {
            throw new CertificateException("the host's name is not known");
        });
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private void check(X509Certificate[] chain, Check byAuthorities) throws CertificateException {
        if (pinned.test(List.of(chain))) {
            return;
        }
        CertificateException wrong = refusal.apply(Pin.of(chain[0].getPublicKey()));
        if (!orAuthorities) {
            throw wrong;
        }
        try {
            byAuthorities.run();
        } catch (GeneralSecurityException e) {
            wrong.addSuppressed(e);
            throw wrong;
        }
    }

    private static X509ExtendedTrustManager authorities() throws GeneralSecurityException {
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init((KeyStore) null);
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    }

    private interface Check {
        void run() throws GeneralSecurityException;
    }
}
