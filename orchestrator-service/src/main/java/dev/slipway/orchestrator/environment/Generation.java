package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a node is told of one instance.
 *
 * @param newVolumes those that the node may make
 */
public record Generation(
        long number,
        @Nullable String deploymentId,
        Workload definition,
        Launch launch,
        Origin origin,
        List<String> newVolumes) {

    public enum Intent {
        UNKNOWN,
        PREPARE,
        RUN
    }

    /** All but the intent is set only with RUN. */
    public record Launch(
            Intent intent,
            Map<String, Map<String, String>> upstreams,
            Map<String, Integer> preferredPorts,
            Duration settle) {

        static final Launch NOT_YET = new Launch(Intent.PREPARE, Map.of(), Map.of(), Duration.ZERO);

        Launch withUpstreams(Map<String, Map<String, String>> upstreams) {
            return new Launch(intent, upstreams, preferredPorts, settle);
        }
    }

    /** What is fixed when it is given to its node. */
    public record Origin(
            Peers swarm,
            @Nullable String traceParent,
            @Nullable Instant assignedAt,
            Map<String, Long> secretVersions) {}

    /** The URLs of the nodes that are worth waiting for, and of those that are worth one question. */
    public record Peers(List<String> peers, List<String> holders) {}

    Generation withDefinition(Workload definition) {
        return new Generation(number, deploymentId, definition, launch, origin, newVolumes);
    }

    Generation withLaunch(Launch launch) {
        return new Generation(number, deploymentId, definition, launch, origin, newVolumes);
    }

    Generation withNewVolumes(List<String> newVolumes) {
        return new Generation(number, deploymentId, definition, launch, origin, newVolumes);
    }
}
