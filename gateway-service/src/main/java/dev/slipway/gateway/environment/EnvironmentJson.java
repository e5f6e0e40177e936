package dev.slipway.gateway.environment;

import dev.slipway.gateway.deployment.InstanceJson;
import dev.slipway.gateway.deployment.VolumeJson;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.view.EnvironmentView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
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
        List<VolumeJson> volumes) {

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
                VolumeJson.of(environment.getVolumes()));
    }
}
