package dev.slipway.gateway.monitor;

import dev.slipway.telemetry.Meters;
import dev.slipway.telemetry.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerMapping;

/**
 * Counts the API's answers, and gives each request that changes something a span. Labels and names hold a route's
 * pattern, never the path or the query that the caller sent.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE + 1)
final class RequestObserver extends OncePerRequestFilter {

    private static final String EXCHANGE = RequestObserver.class.getName();
    private static final Set<String> READS = Set.of("GET", "HEAD");
    private static final Set<String> CHANGES = Set.of("POST", "PUT", "DELETE");

    private final MeterRegistry registry;
    private final Tracing tracing;

    RequestObserver(Meters meters, Tracing tracing) {
        this.registry = meters.registry();
        this.tracing = tracing;
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return Stream.of("/v1/", "/hooks/")
                .noneMatch(api -> request.getRequestURI().startsWith(request.getContextPath() + api));
    }

    /** A route runs in a second dispatch, once its body has arrived. */
    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (!isAsyncDispatch(request)) {
            request.setAttribute(
                    EXCHANGE, new Exchange(request.getMethod(), request.getHeader(Tracing.HEADER), response));
        }
        var exchange = (Exchange) request.getAttribute(EXCHANGE);
        boolean handled = false;
        try (Scope unused = exchange.span.makeCurrent()) {
            chain.doFilter(request, response);
            handled = true;
        } finally {
            if (request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE) instanceof String pattern) {
                exchange.route = pattern;
            }
            if (!request.isAsyncStarted()) {
                exchange.end(handled ? response.getStatus() : HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            } else if (!isAsyncDispatch(request)) {
                request.getAsyncContext().addListener(exchange);
            }
        }
    }

    private final class Exchange implements AsyncListener {

        private final Timer.Sample sample = Timer.start(registry);
        private final String method;
        private final HttpServletResponse response;
        private final Span span;
        private final AtomicBoolean ended = new AtomicBoolean();
        private volatile String route = "none";

        Exchange(String method, @Nullable String traceParent, HttpServletResponse response) {
            this.method = READS.contains(method) || CHANGES.contains(method) ? method : "OTHER";
            this.response = response;
            span = CHANGES.contains(method)
                    ? tracing.span(method, traceParent)
                            .setSpanKind(SpanKind.SERVER)
                            .startSpan()
                    : Span.getInvalid();
        }

        void end(int status) {
            if (ended.getAndSet(true)) {
                return;
            }
            sample.stop(Timer.builder("slipway.http.requests")
                    .description("Requests to the API, until their answer was complete")
                    .tags("method", method, "route", route, "status", Integer.toString(status))
                    .register(registry));
            span.updateName(method + " " + route)
                    .setAttribute("http.request.method", method)
                    .setAttribute("http.route", route)
                    .setAttribute("http.response.status_code", status)
                    .setStatus(
                            status >= HttpServletResponse.SC_INTERNAL_SERVER_ERROR
                                    ? StatusCode.ERROR
                                    : StatusCode.UNSET)
                    .end();
        }

        @Override
        public void onComplete(AsyncEvent event) {
            end(response.getStatus());
        }

        /** The container forgets its listeners when a request goes asynchronous again. */
        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }
}
