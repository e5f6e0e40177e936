package dev.slipway.orchestrator.status;

import org.jspecify.annotations.Nullable;

/** The requests of a workload's new version beside those of its old. */
public record TrafficComparison(String workload, Figures canary, Figures baseline, Verdict verdict) {
    public record Figures(
            long requests,
            long errors,
            @Nullable Long p50Millis,
            @Nullable Long p99Millis) {}

    public enum Verdict {
        UNKNOWN,
        TOO_FEW_REQUESTS,
        NO_WORSE,
        MORE_ERRORS,
        SLOWER
    }
}
