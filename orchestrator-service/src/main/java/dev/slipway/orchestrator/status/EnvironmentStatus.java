package dev.slipway.orchestrator.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

public record EnvironmentStatus(
        String name,
        EnvironmentState status,
        long version,
        Health health,
        boolean dirty,
        List<OpenSession> openSessions,
        @Nullable String lastDeploymentId,
        List<InstanceStatus> instances,
        List<VolumeStatus> volumes,
        List<NodeBehind> behind,
        List<Hold> holds,
        List<RouteStatus> routes,
        @Nullable Lock lock,
        List<Scale> scales) {

    public record Scale(String workload, int replicas, int planned) {}

    public EnvironmentStatus withInstances(List<InstanceStatus> instances) {
        return new EnvironmentStatus(
                name,
                status,
                version,
                health,
                dirty,
                openSessions,
                lastDeploymentId,
                instances,
                volumes,
                behind,
                holds,
                routes,
                lock,
                scales);
    }
}
