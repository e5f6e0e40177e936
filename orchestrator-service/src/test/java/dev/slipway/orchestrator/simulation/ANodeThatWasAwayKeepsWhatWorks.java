package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A node on which a version failed after a deployment that did not wait for it still runs what it ran, and is shown as behind. */
final class ANodeThatWasAwayKeepsWhatWorks extends Invariant {

    private record Place(String node, String workload) {}

    private final Set<Place> leftRunning = new HashSet<>();

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        if (deployment.getStartedAt() != null) {
            leftRunning.clear();
        }
    }

    @Override
    void onNodeForgotten(String node) {
        leftRunning.clear();
    }

    @Override
    void onEnd(DeploymentStatus deployment, World world) {
        if (deployment.getState() == DeploymentState.SUCCEEDED && isLast(deployment, world)) {
            Map<String, Workload> workloads = Workloads.byName(world.observed.current());
            world.observed.environment().getInstances().stream()
                    .filter(instance -> instance.getStage() == Stage.RUNNING
                            && deployment.getPendingNodes().contains(instance.getNode()))
                    .filter(instance -> world.observed.wanted().stream()
                            .anyMatch(generation -> instance.getGeneration().equals(generation.getNumber())))
                    .filter(instance -> Optional.ofNullable(workloads.get(instance.getWorkload()))
                            .filter(workload -> workload.getEveryNode()
                                    && !Workloads.isJob(workload)
                                    && workload.getDependsOn().isEmpty())
                            .isPresent())
                    .forEach(instance -> leftRunning.add(new Place(instance.getNode(), instance.getWorkload())));
        }
    }

    @Override
    void atRest(World world) {
        for (Place place : leftRunning) {
            EnvironmentStatus status = world.observed.environment();
            List<SimulatedNode.Work> running = world.nodes.get(place.node).processes().stream()
                    .filter(work -> work.key.workload().equals(place.workload))
                    .toList();
            boolean waitsOrCannot = status.getInstances().stream()
                    .anyMatch(instance -> instance.getWorkload().equals(place.workload)
                            && place.node.equals(instance.getNode())
                            && (instance.getErrorCode() == ErrorCode.PORT_IN_USE
                                    || instance.getStage() == Stage.QUEUED
                                    || instance.getStage() == Stage.WAITING));
            require(!running.isEmpty() || waitsOrCannot, () -> place + " runs nothing: " + status);
            Workload wanted = Workloads.byName(world.observed.current()).get(place.workload);
            require(
                    running.stream().anyMatch(work -> Workloads.isInstanceOf(wanted, work))
                            || status.getBehind().stream()
                                    .anyMatch(node -> node.getNode().equals(place.node)),
                    () -> place + " is not shown as behind: " + status);
        }
    }
}
