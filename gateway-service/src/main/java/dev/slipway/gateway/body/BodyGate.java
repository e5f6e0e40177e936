package dev.slipway.gateway.body;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.http.Problems;
import dev.slipway.gateway.http.YamlBody;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Holds a route back until its body has arrived. The request gives up its thread meanwhile, and is then dispatched a
 * second time. This is the last gate, so that what the others refuse is never received.
 */
@Component
final class BodyGate implements HandlerInterceptor, WebMvcConfigurer {

    private final BodyBuffers buffers;
    private final Problems problems;

    BodyGate(BodyBuffers buffers, Problems problems) {
        this.buffers = buffers;
        this.problems = problems;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).order(Integer.MAX_VALUE).addPathPatterns("/v1/**", "/hooks/**");
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws IOException {
        if (request.getDispatcherType() != DispatcherType.REQUEST) {
            BodyReader.throwRefusalOf(request);
            return true;
        }
        if (!(handler instanceof HandlerMethod route)) {
            return true;
        }
        BodySink sink;
        if (route.getBean() instanceof BodyRoute own) {
            sink = own.openBody(request);
        } else if (Bodies.isPresent(request) && request.getUserPrincipal() != null) {
            sink = route.hasMethodAnnotation(YamlBody.class)
                    ? buffers.forPlan(Caller.of(request), request)
                    : buffers.forSmall(Caller.of(request), request);
        } else {
            return true;
        }
        request.setAttribute(Bodies.SINK, sink);
        new BodyReader(request, response, sink, problems).start();
        return false;
    }
}
