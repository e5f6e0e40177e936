package dev.slipway.gateway.link;

import dev.slipway.schemas.link.Handshake;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.util.Map;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;

/** Turns a request into a WebSocket. It takes no token: a node proves its key inside. */
final class LinkServlet extends HttpServlet {

    private static final long serialVersionUID = 1;

    private final transient Switchboard switchboard;

    LinkServlet(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    @Configuration(proxyBeanMethods = false)
    static class Registration {

        @Bean
        ServletRegistrationBean<LinkServlet> linkServlet(Switchboard switchboard) {
            return new ServletRegistrationBean<>(new LinkServlet(switchboard), Handshake.PATH);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        if (!"websocket".equalsIgnoreCase(request.getHeader(HttpHeaders.UPGRADE))) {
            response.setStatus(HttpServletResponse.SC_UPGRADE_REQUIRED);
            response.setContentType("text/plain");
            response.getWriter()
                    .println("This is a WebSocket. A proxy must pass on the headers Upgrade and Connection.");
            return;
        }
        var link = new Link(switchboard, Greeter.Call.of(request));
        var config = ServerEndpointConfig.Builder.create(Link.class, Handshake.PATH)
                .configurator(new ServerEndpointConfig.Configurator() {
                    @Override
                    public <T> T getEndpointInstance(Class<T> type) {
                        return type.cast(link);
                    }
                })
                .build();
        try {
            ((ServerContainer) getServletContext().getAttribute(ServerContainer.class.getName()))
                    .upgradeHttpToWebSocket(request, response, config, Map.of());
        } catch (DeploymentException e) {
            throw new ServletException(e);
        }
    }
}
