package dev.slipway.gateway.environment;

import dev.slipway.gateway.deployment.DeploymentJson;
import dev.slipway.gateway.deployment.InstanceJson;
import dev.slipway.gateway.deployment.VolumeJson;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.Hold;
import dev.slipway.schemas.status.NodeBehind;
import dev.slipway.schemas.view.EnvironmentView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@Schema(name = "Environment")
record EnvironmentJson(
        String name,
        EnvironmentState status,
        long version,
        Health health,
        boolean dirty,
        List<OpenSessionJson> openSessions,
        @Nullable String lastDeploymentId,
        List<InstanceJson> instances,
        List<VolumeJson> volumes,
        List<NodeBehindJson> behind,
        List<HoldJson> holds,
        List<RouteJson> routes,
        @Nullable LockJson lock,
        List<ScaleJson> scales) {
    @Schema(name = "Scale", description = "Replicas that stand in for the plan's, until those change")
    record ScaleJson(String workload, int replicas, int planned) {}

    @Schema(name = "Lock")
    record LockJson(String by, String reason, Instant since) {}

    @Schema(name = "NodeBehind")
    record NodeBehindJson(String node, DeploymentJson.@Nullable ErrorJson error) {

        static NodeBehindJson of(NodeBehind behind) {
            Failure failure = behind.getError();
            return new NodeBehindJson(
                    behind.getNode(), failure == null ? null : DeploymentJson.ErrorJson.of(failure, List.of()));
        }
    }

    @Schema(name = "Hold")
    record HoldJson(
            String artifact,
            Instant since,
            String rollbackId,
            @Nullable String heldId) {

        static HoldJson of(Hold hold) {
            return new HoldJson(hold.getArtifact(), hold.getSince(), hold.getRollbackId(), hold.getHeldId());
        }
    }

    @Schema(name = "OpenSession")
    record OpenSessionJson(String id, String owner, boolean dirty) {}

    static EnvironmentJson of(EnvironmentView view) {
        EnvironmentStatus environment = view.getStatus();
        return new EnvironmentJson(
                environment.getName(),
                environment.getStatus(),
                environment.getVersion(),
                environment.getHealth(),
                environment.getDirty(),
                environment.getOpenSessions().stream()
                        .map(session -> new OpenSessionJson(session.getId(), session.getOwner(), session.getDirty()))
                        .toList(),
                environment.getLastDeploymentId(),
                environment.getInstances().stream().map(InstanceJson::of).toList(),
                VolumeJson.of(environment.getVolumes()),
                environment.getBehind().stream().map(NodeBehindJson::of).toList(),
                environment.getHolds().stream().map(HoldJson::of).toList(),
                environment.getRoutes().stream().map(RouteJson::of).toList(),
                Optional.ofNullable(environment.getLock())
                        .map(lock -> new LockJson(lock.getBy(), lock.getReason(), lock.getSince()))
                        .orElse(null),
                environment.getScales().stream()
                        .map(scale -> new ScaleJson(scale.getWorkload(), scale.getReplicas(), scale.getPlanned()))
                        .toList());
    }
}
