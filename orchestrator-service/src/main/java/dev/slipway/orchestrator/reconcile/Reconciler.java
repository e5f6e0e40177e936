package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Generation;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.reconcile.DesiredReplica.OnFailure;
import dev.slipway.orchestrator.status.Failure;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Goes over the desired state once, and returns each step towards it that is safe now. It remembers nothing, so it can start from
 * any mixture of versions, and what is desired may change between any two calls.
 */
public final class Reconciler {

    private final DesiredState desired;
    private final Environment environment;
    private final Fleet fleet;
    private final Faults faults;
    private final Handover handover;
    private final Swarms swarms;
    private final Steps steps;

    private Reconciler(DesiredState desired, Environment environment, Fleet fleet) {
        this.desired = desired;
        this.environment = environment;
        this.fleet = fleet;
        this.steps = new Steps(desired, environment, fleet);
        this.faults = new Faults(environment, fleet);
        this.handover = new Handover(desired, environment, steps);
        this.swarms = new Swarms(desired, environment, fleet);
    }

    public static Reconciliation reconcile(DesiredState desired, Environment environment, Fleet fleet) {
        return new Reconciler(desired, environment, fleet).run();
    }

    private Reconciliation run() {
        List<DesiredReplica> staffed = staffed();
        var placements = new Placements(desired, staffed, environment, fleet);
        handover.dismissSurplus(placements.misplaced());
        desired.replicas().forEach(handover::keep);
        for (DesiredReplica replica : staffed) {
            Instance candidate = steps.candidateFor(replica);
            Failure fatal = steps.isStopped(candidate) ? null : advance(replica, candidate, placements);
            if (fatal != null) {
                return steps.onlyFailing(candidate, fatal);
            }
        }
        desired.released().forEach(steps::stop);
        handover.retireWithdrawn();
        return steps.result();
    }

    /** Those that need a candidate now or have one. One instance looks an unpinned source up, and the others wait for its digest. */
    private List<DesiredReplica> staffed() {
        Set<List<Object>> lookUps = new HashSet<>();
        // A look-up goes to a slot that has begun one, or else to one that has a node.
        Set<Slot> lookingUp = desired.replicas().stream()
                .map(DesiredReplica::slot)
                .filter(slot -> slot.needsCandidate()
                        && slot.workload().unpinnedSource().isPresent())
                .sorted(Comparator.comparing((Slot slot) -> slot.candidate() == null)
                        .thenComparing(slot -> ReplicaScheduler.needsNewNode(slot, fleet)))
                .filter(slot -> lookUps.add(slot.workload().lookUp().orElseThrow()))
                .collect(Collectors.toSet());
        return desired.replicas().stream()
                .filter(replica -> replica.slot().candidate() != null
                        || lookingUp.contains(replica.slot())
                        || (replica.slot().needsCandidate()
                                && replica.slot().workload().unpinnedSource().isEmpty()))
                .toList();
    }

    /** Takes one replica a step further. Returns the fault that ends the deployment, if it has one. */
    private @Nullable Failure advance(DesiredReplica replica, Instance candidate, Placements placements) {
        Slot slot = replica.slot();

        Placement placement = candidate.is(Phase.UNPLACED) && slot.needsCandidate() ? placements.of(slot) : null;
        Failure fault = faults.of(replica, candidate, placement);
        if (fault != null) {
            return react(replica, candidate, fault);
        }
        if (placement instanceof Placement.On on) {
            steps.add(new Action.Prepare(
                    candidate.generation(),
                    on.node(),
                    slot.workload(),
                    new Generation.Peers(
                            swarms.peers(slot.workload(), on.node()), swarms.holders(slot.workload(), on.node())),
                    null));
            handover.startIfItNeedsNothing(replica, candidate);
        } else if (placement != null) {
            awaitNode(replica, candidate, placement);
        } else if (slot.isReady()) {
            handover.start(replica, candidate);
        } else if (candidate.isOnProbation()) {
            steps.explain(
                    candidate,
                    "must stay healthy for " + Wording.duration(candidate.run().probation()));
        }
        return null;
    }

    private @Nullable Failure react(DesiredReplica replica, Instance candidate, Failure fault) {
        Slot slot = replica.slot();
        if (faults.mayFareBetterElsewhere(slot, candidate, fault)) {
            steps.placeAgain(slot, candidate);
            return null;
        }
        if (replica.terms().onFailure() == OnFailure.FAIL_DEPLOYMENT) {
            return fault;
        }
        // A job may have done half its work, and a replacement would take what works down again with each try.
        boolean harmful = candidate.run().ran()
                && (slot.workload().isJob() || slot.fallback().isPresent());
        boolean once = harmful || replica.terms().onFailure() != OnFailure.RETRY_LATER;
        steps.fail(candidate, fault, once ? Instance.NEVER : environment.now().plus(Timeouts.RETRY_AFTER));
        return null;
    }

    private void awaitNode(DesiredReplica replica, Instance candidate, Placement placement) {
        steps.explain(
                candidate,
                Faults.volumeConflict(replica.slot(), fleet)
                        .orElseGet(() -> "waiting for a node: " + placement.reason()));
        Instance.Setbacks setbacks = candidate.setbacks();
        boolean askAgain = !environment.now().isBefore(setbacks.refusedAt().plus(Timeouts.REFUSALS_LAST));
        List<String> refusedBy = askAgain ? List.of() : setbacks.refusedBy();
        if (!Objects.equals(candidate.node(), replica.slot().requiredNode())
                || !refusedBy.equals(setbacks.refusedBy())) {
            steps.add(new Action.Wait(candidate.generation(), replica.slot().requiredNode(), refusedBy));
        }
    }
}
