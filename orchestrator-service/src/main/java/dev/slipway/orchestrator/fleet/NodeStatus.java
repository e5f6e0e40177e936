package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.plan.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

public record NodeStatus(
        String id,
        NodeState state,
        Map<String, String> labels,
        List<String> types,
        Map<String, String> unavailableTypes,
        Capacity capacity,
        Capacity allocated,
        @Nullable String warning,
        @Nullable String address,
        Freshness freshness) {

    /** In cores and bytes. */
    public record Capacity(double cpu, long memory) {

        static Capacity of(Resources resources) {
            return new Capacity(resources.cpuMillis() / 1000.0, resources.memoryBytes());
        }
    }

    public record Freshness(Instant lastSeenAt, Instant staleAt) {}

    NodeStatus withState(NodeState state) {
        return new NodeStatus(
                id, state, labels, types, unavailableTypes, capacity, allocated, warning, address, freshness);
    }

    NodeStatus withFreshness(Freshness freshness) {
        return new NodeStatus(
                id, state, labels, types, unavailableTypes, capacity, allocated, warning, address, freshness);
    }
}
