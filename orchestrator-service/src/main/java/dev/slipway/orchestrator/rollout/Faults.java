package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.rollout.Goal.Mode;
import dev.slipway.orchestrator.rollout.Slot.State;
import dev.slipway.schemas.plan.Sources;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.store.Phase;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what has gone wrong with instances that are on their way. What can be tried on another node is. */
final class Faults {

    static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

    private final Goal goal;
    private final Roster roster;
    private final Fleet fleet;

    /** Instances that should have gone long ago. */
    private final List<Instance> stuck;

    Faults(Goal goal, Roster roster, Fleet fleet) {
        this.goal = goal;
        this.roster = roster;
        this.fleet = fleet;
        this.stuck = roster.all().stream()
                .filter(instance -> instance.is(Phase.RETIRED) && Patience.isUnanswered(instance))
                .toList();
    }

    /** Returns the fault that ends the deployment, if there is one. */
    Optional<Failure> review(Survey survey) {
        for (Group group : survey.groups()) {
            for (Slot slot : group.slots) {
                Failure fatal = slot.candidate == null ? null : review(group, slot, slot.candidate);
                if (fatal != null) {
                    return Optional.of(fatal);
                }
            }
        }
        if (!goal.is(Mode.FORWARD)) {
            return Optional.empty();
        }
        return survey.groups().stream()
                .flatMap(group -> nobodyToLookUp(group).stream())
                .findFirst()
                .or(this::unconfirmedDeletion);
    }

    private @Nullable Failure review(Group group, Slot slot, Instance candidate) {
        Failure fault = faultOf(group, slot, candidate);
        if (fault == null) {
            return null;
        }
        if (candidate.isAssigned()
                && (fault.getCode() == ErrorCode.NO_CAPACITY
                        || mayFareBetterElsewhere(group, slot, candidate, fault))) {
            placeAgain(group, slot, candidate);
            return null;
        }
        boolean mayHaveRunAsJob = Plans.isJob(group.workload) && candidate.stored.getRan();
        if (fault.getCode() == ErrorCode.NODE_LOST && slot.requiredNode == null && !mayHaveRunAsJob) {
            placeAgain(group, slot, candidate);
            return null;
        }
        candidate.stored.setFailure(fault);
        roster.retire(candidate);
        if (goal.is(Mode.FORWARD) && slot.isOpen()) {
            return fault;
        }
        boolean once = goal.is(Mode.RESTORE) || mayHaveRunAsJob;
        candidate.stored.setRetryAt(once ? NEVER : roster.now().plus(Patience.RETRY_AFTER));
        return null;
    }

    private boolean mayFareBetterElsewhere(Group group, Slot slot, Instance candidate, Failure fault) {
        boolean ofTheNode = fault.getCode() == ErrorCode.PORT_IN_USE || fault.getCode() == ErrorCode.NO_SPACE;
        List<String> tried = candidate.nodesTried();
        return ofTheNode
                && slot.requiredNode == null
                && tried.size() < Instance.REMEMBERED_NODES
                && fleet.all().stream()
                        .filter(node -> node.getStatus().getState() == NodeState.ONLINE
                                && !tried.contains(node.getStatus().getId()))
                        .anyMatch(node -> Selector.selects(group.workload, node)
                                && Selector.canRun(group.workload, node)
                                && !group.lacksAddressOn(node.getStatus().getId()));
    }

    private @Nullable Failure faultOf(Group group, Slot slot, Instance candidate) {
        if (candidate.stored.getFailure() != null) {
            return candidate.stored.getFailure();
        }
        if (Patience.isUnanswered(candidate)) {
            return unanswered(candidate);
        }
        boolean deploying = goal.is(Mode.FORWARD) && slot.isOpen();
        if (fleet.isTimedOut(candidate.node()) && (deploying || slot.requiredNode == null)) {
            return lost(candidate, "");
        }
        if (deploying && candidate.lacksVolume()) {
            return candidate.failure(
                    ErrorCode.VOLUME_MISSING,
                    candidate.report().map(StageEvent::getMessage).orElse("A volume is missing."));
        }
        if (candidate.is(Phase.UNPLACED)) {
            return deploying ? unplaced(group, slot, candidate) : null;
        }
        return stuck.stream()
                .filter(old -> Handover.isInTheWay(old, candidate))
                .findFirst()
                .map(Faults::unanswered)
                .orElse(null);
    }

    private @Nullable Failure unplaced(Group group, Slot slot, Instance candidate) {
        String home = slot.requiredNode;
        if (home != null
                && !home.equals(group.workload.getNode())
                && fleet.find(home)
                        .filter(node -> !Selector.selects(group.workload, node))
                        .isPresent()) {
            return candidate.failure(
                    ErrorCode.CONFLICT,
                    "Its volumes are on node " + home
                            + ", which the plan no longer allows. Allow that node, or remove the workload with purge and add it again.");
        }
        if (candidate.addressConflict != null) {
            return candidate.failure(ErrorCode.CONFLICT, candidate.addressConflict.message());
        }
        if (candidate.waitingFor != null
                && !fleet.isLost(home)
                && Patience.hasWaitedTooLongForRoom(candidate, roster.now())) {
            return candidate.failure(
                    ErrorCode.NO_CAPACITY,
                    "Expected a node to take it within " + Wording.duration(candidate.stored.getStallTimeoutMillis())
                            + ", and was still " + candidate.waitingFor + ".");
        }
        return null;
    }

    /** The attempt is hidden, and its successor goes on waiting from where it began. */
    private void placeAgain(Group group, Slot slot, Instance refused) {
        Instance next = roster.create(group.workload, group.fingerprint, slot.replica, slot.requiredNode);
        roster.attribute(next, refused.stored.getDeploymentId(), refused.stored.getRole());
        if (refused.stored.getFailure() != null) {
            roster.avoid(next, refused.nodesTried());
            next.stored.setSince(refused.stored.getSince());
        }
        roster.attribute(refused, refused.stored.getDeploymentId(), null);
        roster.retire(refused);
    }

    private Optional<Failure> nobodyToLookUp(Group group) {
        if (!group.isUnpinned() || !group.workload.getEveryNode() || group.has(State.OPEN)) {
            return Optional.empty();
        }
        ErrorCode code = group.slots.isEmpty() ? ErrorCode.NO_CAPACITY : ErrorCode.NODE_LOST;
        return Optional.of(new Failure(
                code,
                "Expected a node to look its artifact up, and none that matches is online."
                        + (Plans.source(group.workload).filter(Sources::isStale).isPresent()
                                ? " Its source has changed and its pin has not."
                                : " Give the artifact a sha256."),
                group.name(),
                null,
                null,
                null));
    }

    private Optional<Failure> unconfirmedDeletion() {
        if (!goal.awaitsLostNodes()) {
            return Optional.empty();
        }
        for (Instance instance : roster.all()) {
            if (instance.occupiesNode() && fleet.isTimedOut(instance.node())) {
                return Optional.of(lost(instance, " Delete with abandon to go on without it."));
            }
            if (instance.occupiesNode() && Patience.isUnanswered(instance)) {
                return Optional.of(unanswered(instance));
            }
        }
        return Optional.empty();
    }

    private static Failure lost(Instance instance, String advice) {
        return instance.failure(
                ErrorCode.NODE_LOST,
                "Expected node " + instance.node() + " to come back within the node timeout, and it is still silent."
                        + advice);
    }

    private static Failure unanswered(Instance instance) {
        String lapse = instance.is(Phase.RETIRED)
                ? "has not managed to remove it in "
                : "has not answered its assignment for ";
        return instance.failure(
                ErrorCode.STALLED,
                "Node " + instance.node() + " sends heartbeats, but " + lapse
                        + Wording.duration(Patience.silenceLimitMillis(instance)) + ".");
    }
}
