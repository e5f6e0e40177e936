package dev.slipway.orchestrator.simulation;

import dev.slipway.orchestrator.state.Write;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.view.View;
import java.util.List;
import java.util.function.Supplier;

/** Something that holds in every history. It sees what users and nodes see, never the orchestrator's own state. */
abstract class Invariant {

    static List<Invariant> all() {
        return List.of(
                new StatusInvariants.StatusFollowsLastOutcome(),
                new StatusInvariants.AnEndStateNeverChanges(),
                new StatusInvariants.VersionsOnlyGrow(),
                new StatusInvariants.OneDeploymentAtATimeInOrder(),
                new StatusInvariants.AnEndComesAfterItsEffects(),
                new StatusInvariants.DirtyFollowsOpenSessions(),
                new StatusInvariants.EveryAcceptedDeploymentEnds(),
                new NodeInvariants.AFailureLeavesThePreviousVersionWanted(),
                new NodeInvariants.NothingIsWantedAfterADeletion(),
                new NodeInvariants.NothingGoesOnAfterTheEnd(),
                new NodeInvariants.SuccessMeansThatItRuns(),
                new NodeInvariants.NoJobRunsInARollback(),
                new AConfirmedPinIsTrue(),
                new OnlyAQueuedBuildCountsAsHad(),
                new NoVolumeGoesUnasked(),
                new AFailedTrialStopsNothing(),
                new ADeletedEnvironmentIsPruned(),
                new NoNodeGetsAnAddressThatItCannotUse(),
                new NamesLeadToWhatRuns(),
                new APollBringsEachCommitOnce(),
                new SecretUsesTellTheTruth(),
                new OnlyViewsHoldSealedValues(),
                new ABuildThatDiesReplacesNothing(),
                new ANodeThatWasAwayKeepsWhatWorks(),
                new ARollbackSticks(),
                new OwnSlownessFailsNobody(),
                new ServingNeverFallsBelowTheFloor(),
                new NoRequestIsCutOff(),
                new NoCheckpointIsPassedUnasked(),
                new ALockStopsDeployments(),
                new StablePortsLeadToWhatRuns(),
                new ARunStartsOnceAndEnds(),
                new AScheduleMissesNothingUnrecorded(),
                new AScaleLastsUntilThePlanChanges(),
                new HealingSparesSomeReplicas(),
                new EveryHistoryConverges());
    }

    /** Called with each record, once it has been observed and before the next one is. */
    void afterOutput(Output output, World world) {
        if (output.value() instanceof View view && view.getDeployment() != null) {
            DeploymentStatus deployment = view.getDeployment().getStatus();
            onDeployment(deployment, world);
            if (EndStates.contains(deployment.getState())) {
                onEnd(deployment, world);
            }
        }
    }

    void onDeployment(DeploymentStatus deployment, World world) {}

    void onEnd(DeploymentStatus deployment, World world) {}

    void afterDecision(World world) {}

    /** Called with what a decision stores, which goes to a changelog topic. */
    void afterWrites(List<Write> writes, World world) {}

    /** @param volume as {@code workload/replica/volume} */
    void onVolumeMade(SimulatedNode.Work by, String volume, World world) {}

    void onNodeAbandoned(String node) {}

    void onNodeForgotten(String node) {}

    /** Called before the core gets it. */
    void onRequest(Request request) {}

    /** Called just before a node says which types it runs. */
    void beforeTrial(World world) {}

    void afterFailedTrial(World world) {}

    /** Called when nobody has sent a request for a fortnight. */
    void afterAFortnight(World world) {}

    /** Called once every fault has healed and nothing more happens. */
    void atRest(World world) {}

    final void require(boolean holds, Supplier<String> found) {
        if (!holds) {
            throw new AssertionError(getClass().getSimpleName() + ": " + found.get());
        }
    }

    /** Whether no other deployment has started since, so that the environment is as this one left it. */
    static boolean isLast(DeploymentStatus deployment, World world) {
        return deployment.getId().equals(world.observed.environment().getLastDeploymentId());
    }
}
