package dev.slipway.orchestrator.fleet;

import org.jspecify.annotations.Nullable;

/** What a node found when it looked at one volume. */
public record VolumeReport(
        String environment,
        String workload,
        int replica,
        String name,
        boolean missing,
        @Nullable Long bytes,
        long setAsideBytes) {}
