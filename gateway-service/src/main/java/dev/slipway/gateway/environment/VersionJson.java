package dev.slipway.gateway.environment;

import dev.slipway.gateway.deployment.VersionRefJson;
import dev.slipway.model.PlanWriter;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.VersionRef;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The plan is null for a caller who may not deploy the environment. */
@Schema(name = "Version")
record VersionJson(
        long version,
        String deploymentId,
        DeploymentKind kind,
        String actor,
        @Nullable String message,
        Instant createdAt,
        @Schema(implementation = Object.class) @Nullable JsonNode plan,
        @Nullable VersionRefJson promotedFrom,
        List<VersionRefJson> promotedTo) {

    static VersionJson of(VersionView version, boolean withPlan, List<VersionRef> promotedTo) {
        return new VersionJson(
                version.getVersion(),
                version.getDeploymentId(),
                version.getKind(),
                version.getActor(),
                version.getMessage(),
                version.getCreatedAt(),
                withPlan ? PlanWriter.toJson(version.getPlan()) : null,
                VersionRefJson.of(version.getPromotedFrom()),
                promotedTo.stream()
                        .map(to -> new VersionRefJson(to.getEnvironment(), to.getVersion()))
                        .toList());
    }
}
