package dev.slipway.orchestrator.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One port of a workload, as one node's proxy serves it. */
public record RouteStatus(
        String workload,
        String port,
        String node,
        @Nullable String address,
        List<String> urls,
        boolean localOnly,
        List<String> unreachableNodes,
        @Nullable Failure error,
        @Nullable String message) {}
