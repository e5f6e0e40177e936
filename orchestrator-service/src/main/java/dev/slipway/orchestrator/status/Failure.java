package dev.slipway.orchestrator.status;

import org.jspecify.annotations.Nullable;

public record Failure(
        ErrorCode code,
        String message,
        @Nullable String workload,
        @Nullable Integer replica,
        @Nullable String node,
        @Nullable Long generation) {

    /** One that no instance is the cause of. */
    public static Failure of(ErrorCode code, String message, @Nullable String workload) {
        return new Failure(code, message, workload, null, null, null);
    }
}
