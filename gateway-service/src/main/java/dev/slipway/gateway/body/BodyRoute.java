package dev.slipway.gateway.body;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.springframework.web.servlet.HandlerMapping;

/** A controller that decides by itself whether it takes a body, and where that goes. */
public interface BodyRoute {

    /** Runs before the first byte is asked for, and throws to refuse. The route finds the sink with {@link Bodies}. */
    BodySink openBody(HttpServletRequest request);

    /** What the route will get as its {@code @PathVariable}. */
    static String pathVariable(HttpServletRequest request, String name) {
        var variables = (Map<?, ?>) request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        return String.valueOf(variables.get(name));
    }
}
