package dev.slipway.node.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.Url;
import java.security.MessageDigest;
import java.util.Optional;
import javax.net.ServerSocketFactory;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * The membership of nodes that speak Kafka. They trust each other.
 *
 * @param credential what they show to the gateway and to each other; without one, a node neither serves nor asks peers
 */
record SharedCredential(
        HttpOrigins http,
        String bindHost,
        @Nullable String gatewayUrl,
        @Nullable String credential) implements Membership, Membership.PeerDoor {

    @Override
    public Optional<HttpOrigin> gateway(String path) {
        return Optional.ofNullable(gatewayUrl)
                .flatMap(base -> Url.parse(base.replaceFirst("/+$", "") + path))
                .map(url -> http.gateway(url, credentials(), null));
    }

    @Override
    public boolean isBesideItsGateway() {
        return Optional.ofNullable(gatewayUrl)
                .flatMap(Url::parse)
                .filter(Url::isLoopback)
                .isPresent();
    }

    @Override
    public Optional<HttpOrigin> peer(String peerUrl, String target) {
        return Url.parse(peerUrl.replaceFirst("/+$", "") + target)
                .filter(url -> credential != null && url.scheme().equals("http"))
                .map(url -> http.peer(url, credentials(), null));
    }

    @Override
    public Optional<PeerDoor> door() {
        return credential == null ? Optional.empty() : Optional.of(this);
    }

    @Override
    public ServerSocketFactory sockets() {
        return ServerSocketFactory.getDefault();
    }

    @Override
    public String url(int port) {
        return new HttpHost("http", bindHost.replaceAll("[\\[\\]]", ""), port).toURI();
    }

    @Override
    public Optional<Access> admit(HttpRequest request, HttpContext connection, String sha256, Access shown) {
        Header header = request.getFirstHeader(HttpHeaders.AUTHORIZATION);
        boolean known = header != null
                && MessageDigest.isEqual(
                        String.valueOf(header.getValue()).getBytes(UTF_8), ("Bearer " + credential).getBytes(UTF_8));
        return known ? Optional.of(shown) : Optional.empty();
    }

    @Override
    public String toString() {
        return "the node credential";
    }

    private Credentials credentials() {
        return credential == null ? Credentials.NONE : Credentials.bearer(credential);
    }
}
