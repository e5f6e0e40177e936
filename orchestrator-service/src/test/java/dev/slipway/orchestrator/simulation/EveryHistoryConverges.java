package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.schemas.plan.StableAddress;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.Stage;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Once faults have stopped, each workload runs as the version in force says and nothing else does. A workload is excused only
 * while it or a dependency shows a cause that time cannot heal.
 */
final class EveryHistoryConverges extends Invariant {

    private boolean anyUndoingFellShort;

    @Override
    void onEnd(DeploymentStatus deployment, World world) {
        if (deployment.getState() == DeploymentState.SUCCEEDED) {
            anyUndoingFellShort = false;
        } else if (deployment.getRollback() == RollbackOutcome.INCOMPLETE) {
            anyUndoingFellShort = true;
        }
    }

    @Override
    void atRest(World world) {
        if (world.observed.view == null) {
            return;
        }
        Map<String, Workload> workloads = Workloads.byName(world.observed.current());
        Set<String> excused = new HashSet<>();
        for (InstanceStatus instance : world.observed.environment().getInstances()) {
            Workload workload = workloads.get(instance.getWorkload());
            if (workload != null && isStuckForGood(instance, workload, world)) {
                excused.add(workload.getName());
            }
        }
        // A stuck workload holds up its dependents, and keeps the old instances of its dependencies alive.
        boolean anyStuck = !excused.isEmpty();
        workloads
                .values()
                .forEach(unused -> workloads.values().stream()
                        .filter(workload -> !Collections.disjoint(workload.getDependsOn(), excused))
                        .forEach(workload -> excused.add(workload.getName())));
        for (Workload workload : workloads.values()) {
            if (!excused.contains(workload.getName())) {
                checkRuns(workload, anyStuck, world);
            }
        }
        if (!anyStuck) {
            checkNothingElse(workloads, world);
        }
    }

    private boolean isStuckForGood(InstanceStatus instance, Workload workload, World world) {
        boolean fellBack = world.observed.environment().getBehind().stream()
                .anyMatch(node -> node.getError() != null && node.getNode().equals(instance.getNode()));
        boolean contested = !Workloads.publishedPorts(workload).isEmpty();
        return switch (instance.getStage()) {
            case FAILED ->
                anyUndoingFellShort
                        || fellBack
                        || contested
                        || Workloads.isBroken(workload)
                        || Workloads.isJob(workload)
                        || instance.getErrorCode() == ErrorCode.CHECKSUM_MISMATCH;
            case QUEUED -> contested || world.isScattered() || isTiedElsewhere(instance, workload);
            default -> false;
        };
    }

    /** Its node was given up, and a deployment that failed has left its data on one that the version in force does not allow. */
    private static boolean isTiedElsewhere(InstanceStatus instance, Workload workload) {
        return workload.getNode() != null
                && !workload.getNode().equals(instance.getNode())
                && String.valueOf(instance.getMessage()).startsWith("The volumes of");
    }

    private void checkRuns(Workload workload, boolean oldOnesMayLinger, World world) {
        List<Work> all = world.processes(workload.getName());
        List<Work> current = all.stream()
                .filter(work -> work.stage == Stage.RUNNING && Workloads.isInstanceOf(workload, work))
                .toList();
        int expected =
                Workloads.isJob(workload) ? 0 : workload.getEveryNode() ? world.nodes.size() : workload.getReplicas();
        require(
                oldOnesMayLinger ? current.size() >= expected : current.size() == expected && all.size() == expected,
                () -> current.size() + " of " + all.size() + " processes run as " + workload + ", which shows as "
                        + world.observed.environment());
        if (!oldOnesMayLinger) {
            current.forEach(work -> checkUpstreams(work, world));
        }
    }

    private void checkUpstreams(Work work, World world) {
        for (String dependency : work.definition().getDependsOn()) {
            if (Workloads.byName(world.observed.current()).get(dependency).getReplicas() == 0) {
                continue;
            }
            List<Map<String, String>> offered = world.processes(dependency).stream()
                    .map(other -> other.addresses.entrySet().stream()
                            .filter(address -> other.definition().getPorts().containsKey(address.getKey()))
                            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)))
                    .filter(addresses -> !addresses.isEmpty())
                    .toList();
            var known = work.generation.getUpstreams().get(dependency);
            Integer stable = Workloads.stablePort(
                    Workloads.byName(world.observed.current()).get(dependency));
            if (stable != null && !offered.isEmpty()) {
                require(
                        Map.of("http", StableAddress.of(stable)).equals(known),
                        () -> work.generation + " lacks the stable address of " + dependency);
                continue;
            }
            require(
                    known == null || known.isEmpty() ? offered.isEmpty() : offered.contains(known),
                    () -> work.generation + " has a dead address for " + dependency);
        }
    }

    private void checkNothingElse(Map<String, Workload> workloads, World world) {
        List<Work> all = world.nodes.values().stream()
                .flatMap(node -> node.processes().stream())
                .toList();
        require(
                all.stream().allMatch(work -> workloads.containsKey(work.key.workload())),
                () -> "a process runs that the current version does not have: " + world.observed.environment());
        Health health = world.observed.environment().getHealth();
        boolean looping = all.stream().anyMatch(work -> Workloads.isBroken(work.definition()));
        require(
                health == (all.isEmpty() ? Health.NONE : looping ? Health.DEGRADED : Health.HEALTHY),
                () -> "all is up, and it shows as " + world.observed.environment());
    }
}
