package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.view.View;
import java.util.List;
import java.util.Map;

/**
 * A deleted environment loses its plans, and stays listed only while nodes have something of it. Nothing else is ever
 * pruned, and its successor's generations have numbers that no node has seen.
 */
final class ADeletedEnvironmentIsPruned extends Invariant {

    private EnvironmentStatus last;
    private long highestGeneration;
    private long highestPruned;

    @Override
    void afterOutput(Output output, World world) {
        if (output.value() instanceof Assignment assignment) {
            for (Generation generation : assignment.getGenerations()) {
                require(generation.getNumber() > highestPruned, () -> generation + " has a number that was used");
                highestGeneration = Math.max(highestGeneration, generation.getNumber());
            }
        } else if (output.value() instanceof View view && view.getEnvironment() != null) {
            last = view.getEnvironment().getStatus();
        } else if (output.topic() == Topics.ENVIRONMENT_STATUS) {
            require(last.getStatus() == EnvironmentState.DELETED, () -> last + " was pruned");
            highestPruned = highestGeneration;
        }
    }

    @Override
    void afterDecision(World world) {
        Observed observed = world.observed;
        require(
                observed.view != null
                        || (observed.assignments.isEmpty()
                                && observed.versions.isEmpty()
                                && observed.secrets.isEmpty()
                                && observed.deployments.isEmpty()),
                () -> "something is left of an environment that is not listed");
    }

    @Override
    void afterAFortnight(World world) {
        Observed observed = world.observed;
        if (observed.view != null && observed.environment().getStatus() != EnvironmentState.DELETED) {
            return;
        }
        List<Object> left = List.of(
                observed.versions,
                observed.deployments,
                observed.events,
                observed.sessions,
                observed.secrets,
                observed.runs,
                observed.schedules);
        require(left.stream().allMatch(Map.of()::equals), () -> left + " are left");
        require(
                observed.view == null
                        || !observed.environment().getVolumes().isEmpty()
                        || !observed.assignments.isEmpty(),
                () -> observed.view + " is still listed");
    }
}
