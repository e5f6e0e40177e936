package dev.slipway.gateway.body;

import jakarta.servlet.ServletRequest;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.connector.CoyoteAdapter;
import org.apache.coyote.ActionCode;
import org.apache.coyote.ContinueResponseTiming;
import org.apache.coyote.Request;
import org.apache.coyote.Response;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.tomcat.util.net.SocketEvent;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/**
 * What the servlet API has no word for. Tomcat would say "100 Continue" before anything has been checked, and would
 * have a thread wait for the rest of a body that nobody has read. Here such a connection is closed instead.
 */
@Component
final class TomcatBodies implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

    private static final String CONNECTION = TomcatBodies.class.getName();

    /** The request as the connection sees it, whose body can still be read when the answer is complete. */
    static Request beneath(ServletRequest request) {
        return (Request) request.getAttribute(CONNECTION);
    }

    /** Tells a sender that waits with {@code Expect: 100-continue} to begin. */
    static void invite(ServletRequest request) {
        beneath(request).action(ActionCode.ACK, ContinueResponseTiming.ALWAYS);
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory tomcat) {
        tomcat.addConnectorCustomizers(connector -> {
            if (connector.getProtocolHandler() instanceof AbstractHttp11Protocol<?> http) {
                http.setContinueResponseTiming(ContinueResponseTiming.ON_REQUEST_BODY_READ.toString());
            }
            connector.addLifecycleListener(event -> {
                if (event.getType().equals(Lifecycle.AFTER_INIT_EVENT)) {
                    connector.getProtocolHandler().setAdapter(new ClosingAdapter(connector));
                }
            });
        });
    }

    /** Unlike a filter or a valve, it also sees the requests that Tomcat answers by itself. */
    private static final class ClosingAdapter extends CoyoteAdapter {

        ClosingAdapter(Connector connector) {
            super(connector);
        }

        @Override
        public void service(Request request, Response response) throws Exception {
            request.setAttribute(CONNECTION, request);
            super.service(request, response);
            closeIfUnread(request);
        }

        @Override
        public boolean asyncDispatch(Request request, Response response, SocketEvent event) throws Exception {
            boolean success = super.asyncDispatch(request, response, event);
            closeIfUnread(request);
            return success;
        }

        private static void closeIfUnread(Request request) {
            var goesOn = new AtomicBoolean();
            request.action(ActionCode.ASYNC_IS_ASYNC, goesOn);
            if (!goesOn.get() && !request.isFinished()) {
                request.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            }
        }
    }
}
