package dev.slipway.gateway.http;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.Endpoint;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.util.Map;
import org.springframework.http.HttpHeaders;

/** Turns requests into WebSockets. */
public final class Upgrades {
    public static final String EXPECTED =
            "This is a WebSocket. A proxy must pass on the headers Upgrade and Connection.";

    private Upgrades() {}

    public static boolean isAskedFor(HttpServletRequest request) {
        return "websocket".equalsIgnoreCase(request.getHeader(HttpHeaders.UPGRADE));
    }

    public static void to(Endpoint endpoint, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        var config = ServerEndpointConfig.Builder.create(endpoint.getClass(), "/")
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
