package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Failure;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A deployment times out only after it has had the orchestrator's attention, whatever the wall clock says. */
final class OwnSlownessFailsNobody extends Invariant {

    /** Half of the shortest timeout in the histories. An outage of a few seconds may go unnoticed. */
    private static final Duration AT_LEAST = Duration.ofSeconds(10);

    private final Map<String, Duration> startedAt = new HashMap<>();

    private final Map<Long, Duration> assignedAt = new HashMap<>();

    @Override
    void afterOutput(Output output, World world) {
        if (output.value() instanceof Assignment assignment) {
            assignment
                    .getGenerations()
                    .forEach(generation -> assignedAt.putIfAbsent(generation.getNumber(), world.cluster.attentive));
        }
        super.afterOutput(output, world);
    }

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        if (deployment.getStartedAt() == null) {
            return;
        }
        Duration start = startedAt.computeIfAbsent(deployment.getId(), id -> world.cluster.attentive);
        Failure error = deployment.getError();
        boolean silent = error != null && error.getMessage().contains("has not answered");
        boolean timedOut = silent || (error != null && error.getMessage().startsWith("Expected a node to take it"));
        // A node's silence began with the assignment, which the deployment may have taken over.
        Duration had = world.cluster.attentive.minus(
                silent
                        ? Collections.min(List.of(start, assignedAt.getOrDefault(error.getGeneration(), start)))
                        : start);
        require(!timedOut || had.compareTo(AT_LEAST) >= 0, () -> deployment + " has timed out after " + had);
    }
}
