package dev.slipway.telemetry;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.TracerProvider;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes one service's spans. Between services a trace travels as a W3C {@code traceparent} inside the records rather
 * than in Kafka headers, because it has to wait in the orchestrator's store and in a node's journal. Thread-safe.
 */
public final class Tracing implements AutoCloseable {

    public static final String HEADER = "traceparent";
    public static final String DEPLOYMENT = "slipway.deployment.id";
    public static final String ENVIRONMENT = "slipway.environment";

    private static final TextMapGetter<String> ONLY_HEADER = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(String traceParent) {
            return List.of(HEADER);
        }

        @Override
        public @Nullable String get(@Nullable String traceParent, String key) {
            return key.equals(HEADER) ? traceParent : null;
        }
    };

    private final Tracer tracer;
    private final Runnable shutdown;

    Tracing(Tracer tracer, Runnable shutdown) {
        this.tracer = tracer;
        this.shutdown = shutdown;
    }

    /** Records nothing, and still passes on a context that it is given. */
    public static Tracing off() {
        return new Tracing(TracerProvider.noop().get("dev.slipway"), () -> {});
    }

    /** A child of that context. If it is absent or malformed, the span starts a trace. */
    public SpanBuilder span(String name, @Nullable String traceParent) {
        return tracer.spanBuilder(name).setParent(contextOf(traceParent));
    }

    /** Null for a span that belongs to no trace. */
    public static @Nullable String traceParentOf(Span span) {
        Map<String, String> headers = new HashMap<>();
        W3CTraceContextPropagator.getInstance()
                .inject(Context.root().with(span), headers, (unused, name, value) -> headers.put(name, value));
        return headers.get(HEADER);
    }

    static @Nullable String traceIdOf(@Nullable String traceParent) {
        var context = Span.fromContext(contextOf(traceParent)).getSpanContext();
        return context.isValid() ? context.getTraceId() : null;
    }

    /** Gives the spans that are waiting a moment to leave. */
    @Override
    public void close() {
        shutdown.run();
    }

    private static Context contextOf(@Nullable String traceParent) {
        return traceParent == null
                ? Context.root()
                : W3CTraceContextPropagator.getInstance().extract(Context.root(), traceParent, ONLY_HEADER);
    }
}
