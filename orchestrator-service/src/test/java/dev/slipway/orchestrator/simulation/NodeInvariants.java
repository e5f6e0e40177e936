package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.Stage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What users are promised about what runs on their nodes. */
final class NodeInvariants {

    private NodeInvariants() {}

    private static boolean wasUndone(DeploymentStatus deployment) {
        return deployment.getState() == DeploymentState.FAILED || deployment.getState() == DeploymentState.CANCELLED;
    }

    private static boolean isDeletion(DeploymentStatus deployment) {
        return deployment.getKind() == DeploymentKind.DELETE && deployment.getState() == DeploymentState.SUCCEEDED;
    }

    private static boolean isCurrent(Workload definition, World world) {
        Workload current = Workloads.byName(world.observed.current()).get(definition.getName());
        return current != null && Workloads.fingerprint(current).equals(Workloads.fingerprint(definition));
    }

    private static List<Workload> countedServices(World world) {
        return world.observed.current().getWorkloads().stream()
                .filter(workload -> !Workloads.isJob(workload) && !workload.getEveryNode())
                .toList();
    }

    static final class AFailureLeavesThePreviousVersionWanted extends Invariant {
        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            if (!wasUndone(deployment) || !isLast(deployment, world)) {
                return;
            }
            for (Generation generation : world.observed.wanted()) {
                require(
                        !deployment.getId().equals(generation.getDeploymentId())
                                || isCurrent(generation.getDefinition(), world),
                        () -> generation + " is still wanted after " + deployment);
            }
            if (deployment.getRollback() == RollbackOutcome.INCOMPLETE) {
                return;
            }
            for (Workload workload : countedServices(world)) {
                long replicas = world.observed.assignments.values().stream()
                        .filter(assignment -> assignment.getWorkload().equals(workload.getName()))
                        .filter(assignment -> assignment.getGenerations().stream()
                                .anyMatch(generation -> generation.getIntent() == Intent.RUN
                                        && isCurrent(generation.getDefinition(), world)))
                        .map(Assignment::getReplica)
                        .distinct()
                        .count();
                require(
                        replicas == workload.getReplicas(),
                        () -> replicas + " replicas of " + workload + " are wanted after " + deployment);
            }
        }
    }

    static final class NothingIsWantedAfterADeletion extends Invariant {
        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            require(
                    !isDeletion(deployment)
                            || !isLast(deployment, world)
                            || world.observed.wanted().isEmpty(),
                    () -> world.observed.wanted() + " are wanted");
        }

        @Override
        void atRest(World world) {
            require(
                    !world.observed.current().getWorkloads().isEmpty() || world.observed.assignments.isEmpty(),
                    () -> world.observed.assignments + " are left");
        }
    }

    static final class NothingGoesOnAfterTheEnd extends Invariant {
        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            if (!isLast(deployment, world)) {
                return;
            }
            for (SimulatedNode node : world.nodes.values()) {
                if (deployment.getUnconfirmedNodes().contains(node.id)) {
                    continue;
                }
                require(
                        !isDeletion(deployment)
                                || (node.processes().isEmpty() && node.oneOffs().isEmpty()),
                        () -> node.id + " still runs something after " + deployment);
                for (Work work : node.present()) {
                    boolean undone = wasUndone(deployment)
                            && deployment.getId().equals(work.generation.getDeploymentId())
                            && work.stage != Stage.COMPLETED
                            && work.definition().getJob().getSchedule() == null
                            && !isCurrent(work.definition(), world);
                    require(!undone, () -> node.id + " still has " + work.generation + " after " + deployment);
                }
            }
        }
    }

    /** A purge is never undone, so what goes with a node that is forgotten meanwhile is left to upkeep. */
    static final class SuccessMeansThatItRuns extends Invariant {
        private final Map<String, List<SimulatedNode>> nodesAtPurge = new HashMap<>();

        @Override
        void onDeployment(DeploymentStatus deployment, World world) {
            if (!deployment.getPurgedVolumes().isEmpty()) {
                nodesAtPurge.putIfAbsent(deployment.getId(), List.copyOf(world.nodes.values()));
            }
        }

        @Override
        void onEnd(DeploymentStatus deployment, World world) {
            boolean forgottenInPurge =
                    !world.nodes.values().containsAll(nodesAtPurge.getOrDefault(deployment.getId(), List.of()));
            if (deployment.getState() != DeploymentState.SUCCEEDED || !isLast(deployment, world) || forgottenInPurge) {
                return;
            }
            for (Workload workload : countedServices(world)) {
                long replicas = world.processes(workload.getName()).stream()
                        .filter(work -> work.established
                                && work.sha256.equals(
                                        workload.getArtifact().getSource().getSha256())
                                && work.definition().getEnv().equals(workload.getEnv()))
                        .map(work -> work.key.replica())
                        .filter(replica -> replica < workload.getReplicas())
                        .distinct()
                        .count();
                require(
                        replicas == workload.getReplicas(),
                        () -> replicas + " replicas of " + workload + " run after " + deployment);
            }
        }
    }

    static final class NoJobRunsInARollback extends Invariant {
        private final Set<Long> toldToRun = new HashSet<>();

        @Override
        void afterOutput(Output output, World world) {
            if (!(output.value() instanceof Assignment assignment)) {
                return;
            }
            for (Generation generation : assignment.getGenerations()) {
                DeploymentStatus by = world.deployment(generation.getDeploymentId());
                if (Workloads.isJob(generation.getDefinition())
                        && !Observed.isOneOff(generation)
                        && generation.getIntent() == Intent.RUN
                        && toldToRun.add(generation.getNumber())) {
                    boolean undoing =
                            by != null && (by.getError() != null || by.getState() == DeploymentState.CANCELLING);
                    boolean unasked = generation.getDeploymentId() == null
                            && !generation.getDefinition().getEveryNode();
                    boolean skipped = by != null
                            && by.getSkippedJobs()
                                    .contains(generation.getDefinition().getName());
                    boolean scheduled = generation.getDefinition().getJob().getSchedule() != null;
                    require(!undoing && !unasked && !skipped && !scheduled, () -> generation + " is told to run");
                }
            }
        }
    }
}
