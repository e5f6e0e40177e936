package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.NodeState;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what has gone wrong with an instance that is on its way. */
public final class Faults {

    private final Environment environment;
    private final Fleet fleet;

    /** Instances that should have gone long ago. */
    private final List<Instance> stuck;

    Faults(Environment environment, Fleet fleet) {
        this.environment = environment;
        this.fleet = fleet;
        this.stuck = environment.allInstances().stream()
                .filter(instance -> instance.is(Phase.RETIRED) && Timeouts.isUnanswered(instance))
                .toList();
    }

    public static Failure lost(Instance instance, String advice) {
        return instance.failing(
                ErrorCode.NODE_LOST,
                "Expected node " + instance.node() + " to come back within the node timeout, and it is still silent."
                        + advice);
    }

    public static Failure unanswered(Instance instance) {
        String lapse = instance.is(Phase.RETIRED)
                ? "has not managed to remove it in "
                : "has not answered its assignment for ";
        return instance.failing(
                ErrorCode.STALLED,
                "Node " + instance.node() + " sends heartbeats, but " + lapse
                        + Wording.duration(Timeouts.silenceLimit(instance)) + ".");
    }

    static Failure missingVolume(Instance instance) {
        return instance.failing(
                ErrorCode.VOLUME_MISSING,
                Optional.ofNullable(instance.report()).map(Report::message).orElse("A volume is missing."));
    }

    /** Why a slot can never be filled, if its volumes are where its plan forbids it to be. */
    static Optional<String> volumeConflict(Slot slot, Fleet fleet) {
        return fleet.find(slot.requiredNode())
                .filter(node -> slot.workload().hasVolumes()
                        && !node.id().equals(slot.workload().node()))
                .filter(node -> !Selector.selects(slot.workload(), node))
                .map(node ->
                        "The volumes of %s are on node %s, which the plan does not allow. Allow both nodes, and move them with `slipway volume move`."
                                .formatted(slot.workload().name(), node.id()));
    }

    /** @param placement null unless it lacks a node */
    @Nullable
    Failure of(DesiredReplica replica, Instance candidate, @Nullable Placement placement) {
        Slot slot = replica.slot();
        if (candidate.failure() != null) {
            return candidate.failure();
        } else if (candidate.run().lapse() != null) {
            return candidate.run().lapse();
        } else if (Timeouts.isUnanswered(candidate)) {
            return unanswered(candidate);
        } else if (!(placement instanceof Placement.On)
                && fleet.isTimedOut(placement == null ? candidate.node() : slot.requiredNode())
                && (placement == null || Timeouts.hasWaitedForAReturn(candidate, environment))
                && (replica.isRequired() || slot.requiredNode() == null)) {
            return lost(candidate, "");
        } else if (replica.isRequired() && candidate.lacksVolume()) {
            return missingVolume(candidate);
        } else if (placement != null) {
            return replica.isRequired() && !(placement instanceof Placement.On)
                    ? ofUnplaced(slot, candidate, placement)
                    : null;
        }
        return stuck.stream()
                .filter(old -> old.isInTheWayOf(candidate))
                .findFirst()
                .map(Faults::unanswered)
                .orElse(null);
    }

    boolean mayFareBetterElsewhere(Slot slot, Instance candidate, Failure fault) {
        boolean free = slot.requiredNode() == null;
        return switch (fault.code()) {
            case NO_CAPACITY -> candidate.isAssigned();
            case NODE_LOST ->
                free && !(slot.workload().isJob() && candidate.run().ran());
            case PORT_IN_USE, NO_SPACE ->
                free && candidate.isAssigned() && hasUntriedNode(slot, candidate.nodesTried());
            default -> false;
        };
    }

    private boolean hasUntriedNode(Slot slot, List<String> tried) {
        return tried.size() < Instance.REMEMBERED_NODES
                && fleet.all().stream()
                        .filter(node -> node.state() == NodeState.ONLINE && !tried.contains(node.id()))
                        .anyMatch(node -> Selector.selects(slot.workload(), node)
                                && Selector.canRun(slot.workload(), node)
                                && !slot.upstreams().lackAnAddressFor(node.id()));
    }

    private @Nullable Failure ofUnplaced(Slot slot, Instance candidate, Placement placement) {
        Optional<String> conflict = volumeConflict(slot, fleet);
        if (conflict.isPresent() || placement instanceof Placement.Conflict) {
            return candidate.failing(ErrorCode.CONFLICT, conflict.orElseGet(placement::reason));
        }
        return !fleet.isLost(slot.requiredNode())
                        && Timeouts.hasWaitedForANode(
                                candidate, candidate.spec().stallTimeout(), environment)
                ? candidate.failing(
                        ErrorCode.NO_CAPACITY,
                        "Expected a node to take it within "
                                + Wording.duration(candidate.spec().stallTimeout())
                                + ", and was still waiting for a node: " + placement.reason() + ".")
                : null;
    }
}
