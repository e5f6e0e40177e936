package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Failure;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A deployment times out only after it has had the orchestrator's attention, whatever the wall clock says. */
final class OwnSlownessFailsNobody extends Invariant {

    /** Half of the shortest timeout in the histories. An outage of a few seconds may go unnoticed. */
    private static final Duration AT_LEAST = Duration.ofSeconds(10);

    private final Map<String, Duration> startedAt = new HashMap<>();

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        if (deployment.getStartedAt() == null) {
            return;
        }
        Duration had = world.cluster.attentive.minus(
                startedAt.computeIfAbsent(deployment.getId(), id -> world.cluster.attentive));
        Failure error = deployment.getError();
        boolean timedOut = error != null
                && (error.getMessage().startsWith("Expected a node to take it")
                        || error.getMessage().contains("has not answered"));
        require(!timedOut || had.compareTo(AT_LEAST) >= 0, () -> deployment + " has timed out after " + had);
    }
}
