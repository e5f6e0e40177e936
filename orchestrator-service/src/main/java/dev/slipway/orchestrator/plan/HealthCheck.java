package dev.slipway.orchestrator.plan;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public record HealthCheck(
        Kind kind,
        @Nullable String port,
        @Nullable String path,
        Duration startTimeout,
        Duration minUptime,
        boolean https,
        Map<String, String> headers,
        List<String> command,
        @Nullable Duration timeout,
        @Nullable Duration interval,
        @Nullable Duration restartAfter) {

    static final HealthCheck NONE = new HealthCheck(
            Kind.NONE, null, null, Duration.ZERO, Duration.ZERO, false, Map.of(), List.of(), null, null, null);

    public enum Kind {
        UNKNOWN,
        NONE,
        HTTP,
        TCP,
        COMMAND,
        IMAGE,
        DISABLED
    }
}
