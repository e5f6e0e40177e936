package dev.slipway.orchestrator.environment;

import dev.slipway.orchestrator.plan.Blueprint;
import java.time.Instant;

public record Version(String deploymentId, Instant createdAt, Blueprint blueprint) {

    public Version withBlueprint(Blueprint blueprint) {
        return new Version(deploymentId, createdAt, blueprint);
    }
}
