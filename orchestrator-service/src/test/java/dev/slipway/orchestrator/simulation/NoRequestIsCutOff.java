package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.VolumeState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A sound instance is told to stop only once no proxy that can be heard from uses it, or they have had their time. */
final class NoRequestIsCutOff extends Invariant {
    private final Map<Long, Instant> servingUntil = new HashMap<>();
    private final Set<Long> serving = new HashSet<>();
    private final Set<Long> troubled = new HashSet<>();
    private Set<Long> wantedBefore = Set.of();

    @Override
    void afterDecision(World world) {
        if (world.observed.view == null) {
            return;
        }
        Set<Long> wanted =
                world.observed.wanted().stream().map(Generation::getNumber).collect(Collectors.toSet());
        for (InstanceStatus row : world.observed.environment().getInstances()) {
            if (row.getStage() == Stage.FAILED || hasLostAVolume(row, world)) {
                troubled.add(row.getGeneration());
            }
            if (row.getServing() ? serving.add(row.getGeneration()) : serving.remove(row.getGeneration())) {
                servingUntil.put(row.getGeneration(), world.cluster.now);
            }
            if (!row.getServing()
                    && !Boolean.TRUE.equals(row.getHealthy())
                    && servingUntil.containsKey(row.getGeneration())
                    && wanted.contains(row.getGeneration())) {
                troubled.add(row.getGeneration());
            }
        }
        for (SimulatedNode node : world.nodes.values()) {
            for (SimulatedNode.Work work : node.processes()) {
                boolean stopped = wantedBefore.contains(work.number) && !wanted.contains(work.number);
                if (stopped && servingUntil.containsKey(work.number) && isSound(work) && !world.isLost(node.id)) {
                    check(work, world);
                }
            }
        }
        wantedBefore = wanted;
    }

    private static boolean hasLostAVolume(InstanceStatus row, World world) {
        return world.observed.environment().getVolumes().stream()
                .anyMatch(volume -> volume.getState() == VolumeState.MISSING
                        && volume.getWorkload().equals(row.getWorkload())
                        && volume.getReplica() == row.getReplica());
    }

    private boolean isSound(SimulatedNode.Work work) {
        return work.stage == Stage.RUNNING && !work.unhealthy && work.restarts == 0 && !troubled.contains(work.number);
    }

    private void check(SimulatedNode.Work work, World world) {
        Duration drain = Duration.ofMillis(work.definition().getUpdate().getDrainMillis());
        boolean hadTheirTime =
                !world.cluster.now.isBefore(servingUntil.get(work.number).plus(drain));
        for (SimulatedNode node : world.nodes.values()) {
            require(
                    hadTheirTime
                            || world.isLost(node.id)
                            || !node.proxy.uses(work.number)
                            || node.proxy.hasDrainedFor(work.number, drain)
                            || !world.observed.routings.containsKey(node.id),
                    () -> "generation " + work.number + " is stopped while the proxy of " + node.id + " uses it");
        }
    }
}
