package dev.slipway.node.link;

import dev.slipway.node.journal.OwnKeys;
import dev.slipway.node.machine.OwnAddress;
import dev.slipway.node.transfer.Access;
import dev.slipway.node.transfer.Membership;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Url;
import dev.slipway.schemas.journal.LinkEntry;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.link.PeerRights;
import dev.slipway.trust.OwnKey;
import dev.slipway.trust.Pin;
import dev.slipway.trust.PinnedTrust;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http.protocol.HttpCoreContext;

/**
 * Linked nodes know each other by their keys alone. The asker has the server's pin from its assignment, and the server
 * asks its gateway what the asker's key may have. So a revocation needs no list, and nobody needs a clock.
 */
final class LinkMembership implements Membership, Membership.PeerDoor {

    /** For how long a revoked key may still be served. */
    private static final Duration RIGHTS_LAST = Duration.ofSeconds(3);

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);
    private static final Pattern PEER = Pattern.compile("(https://[^/]+)/([0-9a-f]{64})");

    private record Question(Pin peer, String sha256) {}

    private record Asked(CompletableFuture<PeerRights> answer, long at) {}

    private final LinkEntry entry;
    private final LinkPlane link;
    private final OwnAddress address;
    private final HttpOrigins http;
    private final OwnKey key;
    private final SSLContext gatewayTrust;
    private final Map<Question, Asked> asked = new HashMap<>();

    LinkMembership(LinkEntry entry, LinkPlane link, OwnKeys keys, OwnAddress address, HttpOrigins http)
            throws IOException, CertificateException {
        this.entry = entry;
        this.link = link;
        this.address = address;
        this.http = http;
        var certificate = (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(
                        new ByteArrayInputStream(Base64.getDecoder().decode(entry.getCertificate())));
        var own = new OwnKey.Certified(Keys.pairOf(keys.current()).getPrivate(), List.of(certificate));
        key = new OwnKey(() -> own);
        gatewayTrust = Dialer.trustOf(new Pin(entry.getPin()));
    }

    @Override
    public Optional<HttpOrigin> gateway(String path) {
        return Url.parse(entry.getUrl() + path)
                .map(url -> http.gateway(url, Credentials.bearer(link.bearer()), gatewayTrust));
    }

    /** A link on loopback may well be the near end of a tunnel. */
    @Override
    public boolean isBesideItsGateway() {
        return false;
    }

    @Override
    public Optional<HttpOrigin> peer(String peerUrl, String target) {
        Matcher peer = PEER.matcher(peerUrl);
        return peer.matches()
                ? Url.parse(peer.group(1) + target)
                        .map(url -> http.peer(
                                url,
                                Credentials.NONE,
                                PinnedTrust.of(new Pin(peer.group(2))).context(key)))
                : Optional.empty();
    }

    @Override
    public Optional<PeerDoor> door() {
        return Optional.of(this);
    }

    @Override
    public String bindHost() throws IOException {
        return address.toListenOn().getHostAddress();
    }

    @Override
    public ServerSocketFactory sockets() {
        return new PeerSockets(PinnedTrust.ofNoServer().context(key));
    }

    /** The gateway adds the pin. */
    @Override
    public String url(int port) {
        return new HttpHost("https", address.host().replaceAll("[\\[\\]]", ""), port).toURI();
    }

    @Override
    public Optional<Access> admit(HttpRequest request, HttpContext connection, String sha256, Access shown)
            throws InterruptedException {
        try {
            Pin peer = Pin.of(HttpCoreContext.cast(connection)
                    .getSSLSession()
                    .getPeerCertificates()[0]
                    .getPublicKey());
            PeerRights rights = ask(new Question(peer, sha256)).get(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
            return rights.getConfirmed() ? Optional.of(shown) : shown.within(rights.getReceipts());
        } catch (SSLPeerUnverifiedException | ExecutionException | TimeoutException unknown) {
            return Optional.empty();
        }
    }

    /** A download's ranges share one answer. */
    private synchronized CompletableFuture<PeerRights> ask(Question question) {
        long now = System.nanoTime();
        asked.values().removeIf(old -> now - old.at() > RIGHTS_LAST.toNanos());
        return asked.computeIfAbsent(
                        question, unasked -> new Asked(link.rightsOf(question.peer(), question.sha256()), now))
                .answer();
    }
}
