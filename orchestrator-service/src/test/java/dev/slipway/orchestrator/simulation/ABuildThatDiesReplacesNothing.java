package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Stage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** No deployment succeeds with a new instance that is known to have exited, or with a replacement that dies within its settling time. */
final class ABuildThatDiesReplacesNothing extends Invariant {

    private final Set<Long> upBefore = new HashSet<>();
    private final Map<String, Set<String>> replicasAtStart = new HashMap<>();

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        if (deployment.getState() == DeploymentState.RUNNING) {
            replicasAtStart.computeIfAbsent(
                    deployment.getId(),
                    id -> world.observed.environment().getInstances().stream()
                            .filter(instance -> instance.getServing() && upBefore.contains(instance.getGeneration()))
                            .map(ABuildThatDiesReplacesNothing::placeOf)
                            .collect(Collectors.toSet()));
        }
    }

    @Override
    void afterDecision(World world) {
        if (world.observed.view != null) {
            world.observed.environment().getInstances().stream()
                    .filter(InstanceStatus::getServing)
                    .forEach(instance -> upBefore.add(instance.getGeneration()));
        }
    }

    @Override
    void onNodeForgotten(String node) {
        replicasAtStart.values().forEach(Set::clear);
    }

    @Override
    void onEnd(DeploymentStatus deployment, World world) {
        if (deployment.getState() != DeploymentState.SUCCEEDED
                || !deployment.getPurgedVolumes().isEmpty()
                || !isLast(deployment, world)) {
            return;
        }
        Map<String, Workload> workloads = Workloads.byName(world.observed.current());
        for (InstanceStatus instance : deployment.getInstances()) {
            Workload workload = workloads.get(instance.getWorkload());
            if (instance.getRole() == Role.NEW
                    && instance.getStage() != Stage.STOPPED
                    && !(instance.getStage() == Stage.FAILED
                            && workload != null
                            && workload.getUpdate().getMaxFailedNodes()
                                            + workload.getUpdate().getMaxFailedPercent()
                                    > 0)
                    && instance.getHealthy() != null
                    && workload != null) {
                require(
                        instance.getRestarts() == 0,
                        () -> instance + " has exited, and " + deployment.getId() + " has succeeded");
                boolean replaces = replicasAtStart
                        .getOrDefault(deployment.getId(), Set.of())
                        .contains(placeOf(instance));
                require(
                        !(replaces
                                && workload.getCommand().equals(Workloads.DIES)
                                && !Workloads.isJob(workload)
                                && workload.getUpdate().getSettleMillis() > 0),
                        () -> instance + " was not watched for its settling time");
            }
        }
    }

    private static String placeOf(InstanceStatus instance) {
        return instance.getWorkload() + "/" + instance.getReplica() + "@" + instance.getNode();
    }
}
