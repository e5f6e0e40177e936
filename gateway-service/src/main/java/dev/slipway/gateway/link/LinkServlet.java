package dev.slipway.gateway.link;

import dev.slipway.gateway.http.Upgrades;
import dev.slipway.schemas.link.Handshake;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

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
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (!Upgrades.isAskedFor(request)) {
            response.setStatus(HttpServletResponse.SC_UPGRADE_REQUIRED);
            response.setContentType("text/plain");
            response.getWriter().println(Upgrades.EXPECTED);
            return;
        }
        Upgrades.to(new Link(switchboard, Greeter.Call.of(request)), request, response);
    }
}
