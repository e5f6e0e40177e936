package dev.slipway.orchestrator.environment;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one node should have of one replica.
 *
 * @param keep digests to spare from eviction, because a failure would bring them back
 */
public record Assignment(
        String node,
        String environment,
        String workload,
        int replica,
        List<Generation> generations,
        List<Retirement> retirements,
        List<String> keep,
        @Nullable Routing routing) {

    /** @param purge volumes to delete before answering */
    public record Retirement(long number, @Nullable String deploymentId, List<String> purge) {}
}
