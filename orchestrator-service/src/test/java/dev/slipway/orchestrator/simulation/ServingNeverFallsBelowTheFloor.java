package dev.slipway.orchestrator.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Stage;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The orchestrator takes a wanted replica's last serving instance away only if a successor needs its volume or its port, and
 * then no more replicas at a time than {@code update.batch}. What fails by itself does not count.
 */
final class ServingNeverFallsBelowTheFloor extends Invariant {

    private record Replica(String workload, int number) {

        static Replica of(InstanceStatus instance) {
            return new Replica(instance.getWorkload(), instance.getReplica());
        }
    }

    private final Map<Long, Workload> definitions = new HashMap<>();

    /** From each replica that was taken down to the successor that it waits for. */
    private final Map<Replica, Long> takenDown = new HashMap<>();

    private List<InstanceStatus> servingBefore = List.of();

    /** What runs on an abandoned volume is replaced because a user has asked for that. */
    @Override
    void onRequest(Request request) {
        if (request.getKind() == RequestKind.ABANDON_VOLUME) {
            servingBefore = List.of();
        }
    }

    @Override
    void afterDecision(World world) {
        List<InstanceStatus> listed = world.observed.view == null
                ? List.of()
                : world.observed.environment().getInstances();
        Map<Long, InstanceStatus> rows = new HashMap<>();
        listed.forEach(row -> rows.put(row.getGeneration(), row));
        Set<Long> wanted = new HashSet<>();
        for (Generation generation : world.observed.wanted()) {
            wanted.add(generation.getNumber());
            definitions.put(generation.getNumber(), generation.getDefinition());
        }
        takenDown
                .values()
                .removeIf(successor -> !wanted.contains(successor)
                        || !rows.containsKey(successor)
                        || rows.get(successor).getServing()
                        || world.isLost(rows.get(successor).getNode()));
        for (InstanceStatus before : servingBefore) {
            InstanceStatus after = rows.get(before.getGeneration());
            boolean withdrawn = after != null && !after.getServing() && Boolean.TRUE.equals(after.getHealthy());
            boolean retired =
                    after != null && after.getStage() == Stage.RUNNING && !wanted.contains(before.getGeneration());
            if ((withdrawn || retired)
                    && world.nodes.containsKey(before.getNode())
                    && !world.isLost(before.getNode())
                    && isWanted(before, world)
                    && !isBeingCopied(before, world)
                    && !isReplaced(before, wanted, world)
                    && !isBesideACanaryThatTakesAll(before, world)) {
                checkTakingDown(before, world);
            }
        }
        servingBefore = listed.stream().filter(InstanceStatus::getServing).toList();
    }

    private void checkTakingDown(InstanceStatus old, World world) {
        Workload definition = definitions.get(old.getGeneration());
        Generation ownSuccessor = null;
        for (Assignment assignment : world.observed.assignments.values()) {
            boolean sameReplica =
                    assignment.getWorkload().equals(old.getWorkload()) && assignment.getReplica() == old.getReplica();
            for (Generation successor : assignment.getGenerations()) {
                Workload next = successor.getDefinition();
                boolean needsItsPlace =
                        !Collections.disjoint(Workloads.publishedPorts(definition), Workloads.publishedPorts(next))
                                || (sameReplica && !Collections.disjoint(Volumes.of(definition), Volumes.of(next)));
                if (assignment.getNode().equals(old.getNode())
                        && successor.getIntent() == Intent.PREPARE
                        && needsItsPlace) {
                    if (!sameReplica) {
                        // A port that the plan gives to another workload goes at that one's pace, or two that swap
                        // ports would wait for each other.
                        return;
                    }
                    ownSuccessor = requireNonNullElse(ownSuccessor, successor);
                }
            }
        }
        require(ownSuccessor != null, () -> "nothing needs the place of " + old + ", and nothing replaces it");
        takenDown.put(Replica.of(old), ownSuccessor.getNumber());
        checkBatch(ownSuccessor.getDefinition(), world);
    }

    private void checkBatch(Workload next, World world) {
        int replicas = next.getEveryNode() ? world.nodes.size() : next.getReplicas();
        boolean together = next.getEveryNode()
                && world.request(world.observed.environment().getLastDeploymentId())
                        .filter(Request::getPrepare)
                        .isPresent();
        int batch = requireNonNullElse(next.getUpdate().getBatch(), together ? replicas : (replicas + 3) / 4);
        long down = takenDown.keySet().stream()
                .filter(replica -> replica.workload.equals(next.getName()))
                .count();
        require(down <= batch, () -> takenDown + " are down at once, with a batch of " + batch);
    }

    /** A replica of the version in force that no deployment removes. An undoing may give up on what the failed one started. */
    private boolean isWanted(InstanceStatus instance, World world) {
        Workload current = Workloads.byName(world.observed.current()).get(instance.getWorkload());
        if (current == null
                || current.getEveryNode()
                || definitions.get(instance.getGeneration()).getEveryNode()
                || instance.getReplica() >= current.getReplicas()) {
            return false;
        }
        DeploymentStatus last = world.deployment(world.observed.environment().getLastDeploymentId());
        boolean undoing = last != null && (last.getError() != null || last.getState() == DeploymentState.CANCELLING);
        if (last != null
                && !undoing
                && last.getInstances().stream().noneMatch(row -> Replica.of(row).equals(Replica.of(instance)))
                && last.getState() != DeploymentState.CANCELLED) {
            return false;
        }
        return last == null
                || last.getInstances().stream()
                        .filter(row -> instance.getGeneration().equals(row.getGeneration()))
                        .noneMatch(row -> row.getRole() == Role.REMOVED
                                || (row.getRole() == Role.NEW
                                        && (last.getError() != null || last.getState() != DeploymentState.RUNNING)
                                        && last.getState() != DeploymentState.SUCCEEDED));
    }

    /** By one that has come up, whatever has befallen it since. */
    private static boolean isReplaced(InstanceStatus old, Set<Long> wanted, World world) {
        return world.starts.stream()
                .anyMatch(work -> work.established
                        && work.number != old.getGeneration()
                        && wanted.contains(work.number)
                        && work.key.workload().equals(old.getWorkload())
                        && (work.key.replica() == old.getReplica()
                                || work.definition().getEveryNode()));
    }

    private static boolean isBeingCopied(InstanceStatus old, World world) {
        DeploymentStatus last = world.deployment(world.observed.environment().getLastDeploymentId());
        return last != null
                && last.getTransfer() != null
                && Replica.of(old)
                        .equals(new Replica(
                                last.getTransfer().getWorkload(),
                                last.getTransfer().getReplica()));
    }

    private static boolean isBesideACanaryThatTakesAll(InstanceStatus old, World world) {
        DeploymentStatus last = world.deployment(world.observed.environment().getLastDeploymentId());
        return last != null
                && last.getCheckpoint() != null
                && last.getCheckpoint().getDescription().contains(old.getWorkload() + " has a canary with 100%");
    }
}
