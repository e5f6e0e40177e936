package dev.slipway.gateway.http;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;

/** Turns requests into WebSockets. */
public final class Upgrades {
    public static final String EXPECTED =
            "This is a WebSocket. A proxy must pass on the headers Upgrade and Connection.";

    /** A browser can set no header on a WebSocket, so it offers this protocol, and its token as a second one. */
    private static final String PROTOCOL = "slipway";

    private static final Pattern OFFERED_TOKEN = Pattern.compile(PROTOCOL + ", *bearer\\.(\\S+)");

    private Upgrades() {}

    public static Optional<String> tokenOfABrowser(HttpServletRequest request) {
        return Optional.ofNullable(request.getHeader("Sec-WebSocket-Protocol"))
                .filter(offer -> isAskedFor(request))
                .map(OFFERED_TOKEN::matcher)
                .filter(Matcher::matches)
                .map(offer -> offer.group(1));
    }

    public static boolean isAskedFor(HttpServletRequest request) {
        return "websocket".equalsIgnoreCase(request.getHeader(HttpHeaders.UPGRADE));
    }

    public static void to(Endpoint endpoint, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        var config = ServerEndpointConfig.Builder.create(endpoint.getClass(), "/")
                .subprotocols(List.of(PROTOCOL))
                .configurator(new ServerEndpointConfig.Configurator() {
                    @Override
                    public <T> T getEndpointInstance(Class<T> type) {
                        return type.cast(endpoint);
                    }
                })
                .build();
        try {
            ((ServerContainer) request.getServletContext().getAttribute(ServerContainer.class.getName()))
                    .upgradeHttpToWebSocket(request, response, config, Map.of());
        } catch (DeploymentException e) {
            throw new IOException(e);
        }
    }
}
