package dev.slipway.orchestrator.status;

import org.jspecify.annotations.Nullable;

public record Progress(
        long bytes,
        @Nullable Long totalBytes,
        long bytesPerSecond,
        @Nullable Long etaSeconds) {}
