package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Of several replicas, never all have an order to restart. */
final class HealingSparesSomeReplicas extends Invariant {

    private final Set<List<Number>> known = new HashSet<>();

    @Override
    void afterDecision(World world) {
        for (Assignment assignment : world.observed.assignments.values()) {
            for (Generation generation : assignment.getGenerations()) {
                Integer order = generation.getBriefing().getHealAtRestarts();
                if (order != null && known.add(List.of(generation.getNumber(), order))) {
                    List<Generation> replicas = world.observed.assignments.values().stream()
                            .filter(other -> other.getWorkload().equals(assignment.getWorkload())
                                    && !world.isLost(other.getNode()))
                            .flatMap(other -> other.getGenerations().stream())
                            .filter(other -> !Observed.isOneOff(other) && other.getIntent() == Intent.RUN)
                            .toList();
                    require(
                            replicas.size() == 1
                                    || replicas.stream()
                                            .anyMatch(
                                                    other -> other.getBriefing().getHealAtRestarts() == null),
                            () -> "all of " + replicas + " are to restart");
                }
            }
        }
    }
}
