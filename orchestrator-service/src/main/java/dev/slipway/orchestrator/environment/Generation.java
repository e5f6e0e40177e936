package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a node is told of one instance. */
public record Generation(
        long number,
        @Nullable String deploymentId,
        Intent intent,
        Workload definition,
        Map<String, Map<String, String>> upstreams,
        Map<String, Integer> preferredPorts,
        Peers swarm,
        @Nullable String traceParent,
        @Nullable Instant assignedAt,
        List<String> newVolumes,
        Map<String, Long> secretVersions) {

    public enum Intent {
        UNKNOWN,
        PREPARE,
        RUN
    }

    /** The URLs of the nodes that are worth waiting for, and of those that are worth one question. */
    public record Peers(List<String> peers, List<String> holders) {}

    Generation withIntent(Intent intent) {
        return new Generation(
                number,
                deploymentId,
                intent,
                definition,
                upstreams,
                preferredPorts,
                swarm,
                traceParent,
                assignedAt,
                newVolumes,
                secretVersions);
    }

    Generation withDefinition(Workload definition) {
        return new Generation(
                number,
                deploymentId,
                intent,
                definition,
                upstreams,
                preferredPorts,
                swarm,
                traceParent,
                assignedAt,
                newVolumes,
                secretVersions);
    }

    Generation withUpstreams(Map<String, Map<String, String>> upstreams) {
        return new Generation(
                number,
                deploymentId,
                intent,
                definition,
                upstreams,
                preferredPorts,
                swarm,
                traceParent,
                assignedAt,
                newVolumes,
                secretVersions);
    }

    Generation withPreferredPorts(Map<String, Integer> preferredPorts) {
        return new Generation(
                number,
                deploymentId,
                intent,
                definition,
                upstreams,
                preferredPorts,
                swarm,
                traceParent,
                assignedAt,
                newVolumes,
                secretVersions);
    }

    public Generation withNewVolumes(List<String> newVolumes) {
        return new Generation(
                number,
                deploymentId,
                intent,
                definition,
                upstreams,
                preferredPorts,
                swarm,
                traceParent,
                assignedAt,
                newVolumes,
                secretVersions);
    }
}
