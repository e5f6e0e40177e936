package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.environment.Limits;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The orchestrator's settings. docs/operations.md explains each.
 *
 * @param instanceId a name that this process keeps across restarts, so that it gets its partitions back at once
 */
@ConfigurationProperties("slipway.orchestrator")
record OrchestratorSettings(
        Path dataDir,
        @Nullable String instanceId,
        @DefaultValue("1") int standbyReplicas,
        @DefaultValue("30s") Duration lostAfter,
        @DefaultValue("5m") Duration nodeTimeout,
        @DefaultValue("100") int history,
        @DefaultValue("7d") Duration sessionIdle,
        @DefaultValue("100") int maxQueuedDeployments,
        @DefaultValue("50") int maxOpenSessions,
        @DefaultValue("200") int maxWorkloads,
        @DefaultValue("5000") int maxInstances) {

    OrchestratorSettings {
        if (lostAfter.compareTo(Duration.ofSeconds(1)) < 0 || nodeTimeout.compareTo(lostAfter) < 0) {
            throw new IllegalArgumentException(
                    "lost-after must be at least 1s, and node-timeout at least as long as lost-after");
        }
    }

    Limits limits() {
        return new Limits(maxQueuedDeployments, maxOpenSessions, maxWorkloads, maxInstances, history, sessionIdle);
    }
}
