package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentStatus;
import java.util.HashSet;
import java.util.Set;

/** While an environment is locked no deployment starts, and no announcement is lost for that reason. */
final class ALockStopsDeployments extends Invariant {
    private final Set<String> started = new HashSet<>();

    @Override
    void onDeployment(DeploymentStatus deployment, World world) {
        boolean locked =
                world.observed.view != null && world.observed.environment().getLock() != null;
        require(
                deployment.getStartedAt() == null || !started.add(deployment.getId()) || !locked,
                () -> "it has started under a lock: " + deployment);
        require(
                deployment.getKind() != DeploymentKind.ARTIFACT
                        || deployment.getError() == null
                        || !deployment.getError().getMessage().contains("locked"),
                () -> "it was refused, and not held: " + deployment);
    }
}
