package dev.slipway.gateway.http;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.AbstractProtocol;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/**
 * Answers 503 to a request that arrives just as the gateway stops. Tomcat leaves its headers unread, and would then
 * refuse it for want of a Host, with a 400 that no client tries again.
 */
@Component
final class LateRequests extends ValveBase implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

    private final Problems problems;

    LateRequests(Problems problems) {
        super(/* asyncSupported= */ true);
        this.problems = problems;
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addEngineValves(this);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        if (response.getStatus() == HttpServletResponse.SC_BAD_REQUEST
                && request.getConnector().getProtocolHandler() instanceof AbstractProtocol<?> protocol
                && protocol.isPaused()) {
            problems.write(ApiException.unavailable("The gateway is stopping."), response);
        } else {
            getNext().invoke(request, response);
        }
    }
}
