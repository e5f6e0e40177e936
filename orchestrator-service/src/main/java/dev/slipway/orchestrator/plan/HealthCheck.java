package dev.slipway.orchestrator.plan;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

public record HealthCheck(
        Kind kind, @Nullable String port, @Nullable String path, Duration startTimeout, Duration minUptime) {

    public enum Kind {
        UNKNOWN,
        NONE,
        HTTP,
        TCP
    }
}
