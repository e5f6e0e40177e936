package dev.slipway.orchestrator.plan;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public record Update(
        @Nullable Integer batch,
        Duration grace,
        Duration settle,
        Duration drain,
        @Nullable Canary canary,
        List<Wave> waves,
        int maxFailedNodes,
        int maxFailedPercent) {
    /**
     * @param replicas null for all
     * @param traffic in percent, for each step. Empty for one step, in which all instances get alike
     */
    public record Canary(@Nullable Integer replicas, List<Integer> traffic, boolean approve, Duration bake) {}

    /** @param percent of all replicas, those of earlier waves included. Null for one that goes by labels */
    public record Wave(
            Map<String, String> nodeLabels, @Nullable Integer percent, boolean approve, Duration bake) {}

    public boolean toleratesFailedNodes() {
        return maxFailedNodes > 0 || maxFailedPercent > 0;
    }

    public int failedNodesAllowedAmong(int nodes) {
        return Math.max(maxFailedNodes, nodes * maxFailedPercent / 100);
    }
}
