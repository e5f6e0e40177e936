package dev.slipway.cli.api;

import dev.slipway.trust.ProxyVariables;
import dev.slipway.trust.tunnel.WebSockets;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.MalformedURLException;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The way to the gateway: through the proxy that the user's variables name, or straight. */
final class ProxyRoute {

    private static final int HTTP_PORT = 80;
    private static final int HTTPS_PORT = 443;

    static {
        // The JDK would show a login to a proxy only for requests without TLS. It reads this once, at its first
        // connection.
        System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
    }

    private final @Nullable URI proxy;

    ProxyRoute(GatewayUrl url, Map<String, String> environment) {
        proxy = url.isLoopback()
                ? null
                : proxyFor(url, environment).map(ProxyRoute::parse).orElse(null);
    }

    HttpURLConnection open(URI target) throws IOException {
        if (proxy == null) {
            return (HttpURLConnection) target.toURL().openConnection();
        }

        var http = (HttpURLConnection) target.toURL().openConnection(new Proxy(Proxy.Type.HTTP, addressOf(proxy)));
        if (proxy.getUserInfo() != null) {
            http.setAuthenticator(new Login(proxy.getUserInfo()));
        }
        return http;
    }

    WebSockets sockets(@Nullable SSLContext trust) {
        return proxy == null
                ? new WebSockets(trust, null, null)
                : new WebSockets(trust, addressOf(proxy), proxy.getUserInfo());
    }

    /** For the end of a message that names the gateway. */
    String remark() {
        return proxy == null ? "" : " through the proxy " + proxy.getHost();
    }

    private static InetSocketAddress addressOf(URI proxy) {
        return InetSocketAddress.createUnresolved(proxy.getHost(), proxy.getPort() < 0 ? HTTP_PORT : proxy.getPort());
    }

    private static Optional<String> proxyFor(GatewayUrl gateway, Map<String, String> environment) {
        try {
            URL url = URI.create(gateway.text()).toURL();
            return new ProxyVariables(environment)
                    .proxyFor(
                            url.getProtocol(),
                            url.getHost().replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT),
                            url.getPort() >= 0 ? url.getPort() : gateway.isHttps() ? HTTPS_PORT : HTTP_PORT);
        } catch (MalformedURLException e) {
            throw new CommandFailedException(GatewayUrl.EXPECTED, e);
        }
    }

    /** The setting is never repeated, since it may hold a password. */
    private static URI parse(String setting) {
        String expected = "expected a URL such as http://proxy.example:3128 in https_proxy, http_proxy or all_proxy";
        try {
            var uri = new URI(setting);
            if (uri.getHost() == null || !"http".equalsIgnoreCase(uri.getScheme())) {
                throw new CommandFailedException(expected);
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new CommandFailedException(expected);
        }
    }

    private static final class Login extends Authenticator {

        private final String[] parts;

        Login(String userInfo) {
            parts = userInfo.split(":", 2);
        }

        @Override
        protected @Nullable PasswordAuthentication getPasswordAuthentication() {
            return getRequestorType() == RequestorType.PROXY
                    ? new PasswordAuthentication(parts[0], (parts.length > 1 ? parts[1] : "").toCharArray())
                    : null;
        }
    }
}
