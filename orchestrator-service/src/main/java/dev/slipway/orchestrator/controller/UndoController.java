package dev.slipway.orchestrator.controller;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.DesiredReplica.OnFailure;
import dev.slipway.orchestrator.reconcile.DesiredReplica.Terms;
import dev.slipway.orchestrator.reconcile.DesiredState;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.status.Role;
import dev.slipway.orchestrator.status.RollbackOutcome;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/** Puts the version in force back after a failure or a cancel. It must end, so each replica gets one try, and no job runs. */
public record UndoController(String deploymentId, Target inForce) implements Controller {

    /** Someone who has cancelled does not sit through another stall timeout. */
    private static final Duration WAITS_FOR_A_NODE = Duration.ofSeconds(15);

    @Override
    public DesiredState desire(Environment environment, Fleet fleet) {
        // What it ends without is started whenever that becomes possible.
        Target target = inForce.withHopeless((candidate, upstreams) -> fleet.isLost(candidate.node())
                || (candidate.is(Phase.PREPARE)
                        && upstreams.arePartlyGivenUp()
                        && upstreams.lackAnAddressFor(candidate.placedNode()))
                || candidate.lacksVolume()
                || (candidate.wasStartedBy(deploymentId)
                        && Timeouts.hasWaitedForANode(candidate, WAITS_FOR_A_NODE, environment)));
        Predicate<Instance> own = instance -> instance.wasStartedBy(deploymentId);
        var draft = new Draft(new InstanceDiff(target, environment, fleet), own, fleet);
        draft.fillEverySlot(
                slot -> new Terms(
                        slot.isOpen() ? new Owner(deploymentId, Role.RESTORED) : null,
                        OnFailure.GIVE_UP,
                        Draft.probationBesideFallback(slot)),
                slot -> Optional.empty(),
                workload -> false);

        Predicate<Instance> spared = draft.neededByNodesBehind().and(own.negate());
        draft.release(draft.diff
                .slots()
                .filter(Slot::isLeftEmpty)
                .flatMap(Slot::others)
                .filter(own));
        draft.releaseRemoved(spared);
        return draft.finish(deploymentId);
    }

    public RollbackOutcome outcome(InstanceDiff diff, Environment environment) {
        boolean lacking = diff.slots()
                .filter(slot -> !slot.workload().isJob())
                .anyMatch(slot -> slot.is(Slot.State.GIVEN_UP)
                        || (slot.is(Slot.State.EXCUSED)
                                && slot.members().stream().anyMatch(member -> member.wasStoppedBy(deploymentId))));
        if (lacking) {
            return RollbackOutcome.INCOMPLETE;
        }
        return environment.instances().stream()
                        .map(Instance::owner)
                        .anyMatch(new Owner(deploymentId, Role.RESTORED)::equals)
                ? RollbackOutcome.RESTORED
                : RollbackOutcome.NOT_NEEDED;
    }
}
