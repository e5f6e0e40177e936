package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.Stage;
import java.util.List;

/** In an environment that is at rest, a node that stops offering a type keeps all that it has, and in traffic. */
final class AFailedTrialStopsNothing extends Invariant {

    private EnvironmentStatus calm;

    @Override
    void beforeTrial(World world) {
        EnvironmentStatus status = world.observed.view == null ? null : world.observed.environment();
        boolean atRest = status != null
                && !world.cluster.mayOweAPass()
                && status.getStatus() != EnvironmentState.DEPLOYING
                && status.getStatus() != EnvironmentState.DELETING
                && status.getInstances().stream()
                        .allMatch(instance ->
                                instance.getStage() == Stage.RUNNING || instance.getStage() == Stage.COMPLETED);
        calm = atRest ? status : null;
    }

    @Override
    void afterFailedTrial(World world) {
        require(
                calm == null || rowsOf(calm).equals(rowsOf(world.observed.environment())),
                () -> calm + " became " + world.observed.environment());
    }

    /** Without messages, since any pass may word anew what a withdrawn instance waits for. */
    private static List<InstanceStatus> rowsOf(EnvironmentStatus status) {
        return status.getInstances().stream()
                .map(row -> InstanceStatus.newBuilder(row).setMessage(null).build())
                .toList();
    }
}
