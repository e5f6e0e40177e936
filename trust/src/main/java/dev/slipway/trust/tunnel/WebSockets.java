package dev.slipway.trust.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Opens the legs of tunnels that begin here. Thread-safe. */
public final class WebSockets {

    private static final Duration TIME_LIMIT = Duration.ofSeconds(20);

    static {
        // The JDK would otherwise keep a proxy's login to itself.
        System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
    }

    private final HttpClient http;
    private final @Nullable String proxyLogin;

    /**
     * @param trust null for the JDK's authorities
     * @param proxyLogin as {@code user:password}
     */
    public WebSockets(@Nullable SSLContext trust, @Nullable InetSocketAddress proxy, @Nullable String proxyLogin) {
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofSeconds(5))
                .proxy(proxy == null ? HttpClient.Builder.NO_PROXY : ProxySelector.of(proxy));
        this.http = (trust == null ? builder : builder.sslContext(trust)).build();
        this.proxyLogin = proxyLogin;
    }

    public WebSocket.Builder request() {
        WebSocket.Builder request = http.newWebSocketBuilder().connectTimeout(TIME_LIMIT);
        return proxyLogin == null
                ? request
                : request.header(
                        "Proxy-Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(proxyLogin.getBytes(UTF_8)));
    }

    /** @param url with http or https */
    public Pipe open(String url, String authorization) throws IOException, InterruptedException {
        var pipe = new ClientPipe();
        try {
            request()
                    .header("Authorization", authorization)
                    .buildAsync(URI.create(url.replaceFirst("^http", "ws")), pipe)
                    .get(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS);
            return pipe;
        } catch (TimeoutException e) {
            pipe.close();
            throw new IOException("no answer", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof WebSocketHandshakeException refused) {
                throw new RefusedUpgradeException(
                        refused.getResponse().statusCode(),
                        String.valueOf(refused.getResponse().body()));
            }
            throw new IOException(
                    requireNonNullElse(requireNonNullElse(e.getCause(), e).getMessage(), "no connection"), e);
        }
    }
}
