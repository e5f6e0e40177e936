package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a node is told of one instance.
 *
 * @param newVolumes those that the node may make
 * @param volumesFrom the workload under whose name the node may still keep the volumes
 */
public record Generation(
        long number,
        @Nullable String deploymentId,
        Workload definition,
        Launch launch,
        Origin origin,
        List<String> newVolumes,
        @Nullable String volumesFrom,
        Briefing briefing) {

    public enum Intent {
        UNKNOWN,
        PREPARE,
        RUN
    }

    /** What a job does with its volumes, in place of a command. */
    public enum Errand {
        UNKNOWN,
        PACK,
        UNPACK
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
            Map<String, Long> secretVersions,
            @Nullable String runId,
            @Nullable Errand errand) {}

    /** The URLs of the nodes that are worth waiting for, and of those that are worth one question. */
    public record Peers(List<String> peers, List<String> holders) {}

    Generation withDefinition(Workload definition) {
        return new Generation(number, deploymentId, definition, launch, origin, newVolumes, volumesFrom, briefing);
    }

    Generation withLaunch(Launch launch) {
        return new Generation(number, deploymentId, definition, launch, origin, newVolumes, volumesFrom, briefing);
    }

    Generation withVolumes(List<String> newVolumes, @Nullable String volumesFrom) {
        return new Generation(number, deploymentId, definition, launch, origin, newVolumes, volumesFrom, briefing);
    }

    /** A poll gets the present version of its login, unless the instance itself was started with that secret. */
    Generation withBriefing(Briefing briefing) {
        Map<String, Long> versions = new TreeMap<>(origin.secretVersions);
        Briefing.Poll poll = briefing.poll();
        if (poll != null
                && poll.auth() != null
                && poll.authVersion() != null
                && !definition.heldSecretNames().contains(poll.auth())) {
            versions.put(poll.auth(), poll.authVersion());
        }
        return new Generation(
                number,
                deploymentId,
                definition,
                launch,
                new Origin(origin.swarm, origin.traceParent, origin.assignedAt, versions, origin.runId, origin.errand),
                newVolumes,
                volumesFrom,
                briefing);
    }
}
