package dev.slipway.telemetry;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The deployment that log lines are about. It becomes fields in a JSON log, and a prefix in a text log. */
public record LogContext(
        @Nullable String deploymentId,
        String environment,
        @Nullable String traceParent) {

    /** Marks all that this thread logs meanwhile. Calls may nest. */
    public void run(Runnable work) {
        Map<String, String> before = MDC.getCopyOfContextMap();
        set("deploymentId", deploymentId);
        set("environment", environment);
        set("traceId", Tracing.traceIdOf(traceParent));
        try {
            work.run();
        } finally {
            MDC.setContextMap(before == null ? Map.of() : before);
        }
    }

    private static void set(String field, @Nullable String value) {
        if (value == null) {
            MDC.remove(field);
        } else {
            MDC.put(field, value);
        }
    }
}
