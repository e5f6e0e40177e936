package dev.slipway.orchestrator.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Generation;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Owner;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the instance of a run one step on. It is placed among what runs now, and is given the addresses of what serves now. */
public final class OneOffs {

    /**
     * @param definition as the version in force has it
     * @param held why it may not start yet, for however long that takes
     * @param patient whether it waits for a lost node without a limit
     */
    public record Wanted(Definition definition, @Nullable String held, boolean patient) {}

    private final InstanceDiff diff;
    private final Environment environment;
    private final Fleet fleet;
    private final boolean deploying;

    /** @param diff against what the environment is on its way to */
    public OneOffs(InstanceDiff diff, Environment environment, Fleet fleet, boolean deploying) {
        this.diff = diff;
        this.environment = environment;
        this.fleet = fleet;
        this.deploying = deploying;
    }

    /** For one that is on a node. */
    public static Optional<Failure> faultOf(Instance instance, Fleet fleet) {
        if (instance.failure() != null) {
            return Optional.of(instance.failure());
        } else if (Timeouts.isUnanswered(instance)) {
            return Optional.of(Faults.unanswered(instance));
        } else if (instance.lacksVolume()) {
            return Optional.of(Faults.missingVolume(instance));
        }
        return instance.isAssigned() && fleet.isTimedOut(instance.node())
                ? Optional.of(Faults.lost(instance, ""))
                : Optional.empty();
    }

    /** For one that has not been told to run. After that it is never placed again, since it may have done its work. */
    public Reconciliation advance(Instance instance, Wanted wanted) {
        Workload workload = wanted.definition.workload();
        Failure fault = faultOf(instance, fleet).orElse(null);
        if (fault != null) {
            boolean elsewhere = fault.code() == ErrorCode.NO_CAPACITY || fault.code() == ErrorCode.NODE_LOST;
            return elsewhere ? again(instance, wanted, instance.nodesTried()) : failing(fault);
        } else if (!instance.isOf(wanted.definition)) {
            return again(instance, wanted, List.of());
        }
        Optional<VolumeLocation> own =
                environment.volumes().find(workload.name(), 0).filter(location -> workload.hasVolumes());
        Optional<VolumeLocation> mounted = Layout.mountedBy(workload, environment);
        boolean unlocated = (workload.hasVolumes() && own.isEmpty())
                || (!workload.job().mounts().isEmpty() && mounted.isEmpty());
        if (wanted.held != null || (unlocated && deploying)) {
            return waiting(instance, requireNonNullElse(wanted.held, "waiting for the deployment to end"), false);
        }
        Optional<String> conflict = conflictOf(workload, own, mounted);
        if (conflict.isPresent()) {
            return failing(instance.failing(ErrorCode.CONFLICT, conflict.get()));
        }
        String required = own.or(() -> mounted).map(VolumeLocation::node).orElse(workload.node());
        var slot = new Slot(
                wanted.definition,
                new StandIns(diff, environment, fleet).upstreamsOf(workload),
                new Layout.Position(0, required, List.of(instance)),
                new Slot.Assessment(Slot.State.OPEN, null, instance, true),
                Restraint.NONE);
        if (instance.is(Phase.UNPLACED)) {
            return place(instance, slot, wanted.patient);
        } else if ((required != null && !required.equals(instance.node()))
                || slot.upstreams().lackAnAddressFor(instance.placedNode())) {
            return again(instance, wanted, List.of());
        }
        return instance.isPrepared() ? start(instance, slot) : doing();
    }

    private static Optional<String> conflictOf(
            Workload workload, Optional<VolumeLocation> own, Optional<VolumeLocation> mounted) {
        return workload.job().mounts().stream()
                .filter(mount -> mounted.filter(location -> location.withData().contains(mount.volume()))
                        .isEmpty())
                .map(mount -> "Expected the volume " + mount.name() + " to mount, and nothing has been started on it.")
                .findFirst()
                .or(() -> own.flatMap(mine -> mounted.filter(
                                theirs -> !theirs.node().equals(mine.node()))
                        .map(theirs ->
                                "Its own volumes are on node %s, and those of %s on node %s. Bring them together with `slipway volume move`."
                                        .formatted(mine.node(), theirs.workload(), theirs.node()))));
    }

    private Reconciliation place(Instance instance, Slot slot, boolean patient) {
        String required = slot.requiredNode();
        boolean askAgain = !instance.setbacks().refusedBy().isEmpty()
                && !environment.now().isBefore(instance.setbacks().refusedAt().plus(Timeouts.REFUSALS_LAST));
        if (askAgain || !Objects.equals(required, instance.node())) {
            return doing(new Action.Wait(instance.generation(), required, List.of()));
        } else if (fleet.isLost(required)) {
            String reason = "waiting for node " + required + ", which is lost";
            if (patient || !fleet.isTimedOut(required)) {
                return waiting(instance, reason, false);
            }
            return Timeouts.hasWaitedForAReturn(instance, environment)
                    ? failing(Faults.lost(instance, ""))
                    : new Reconciliation(List.of(), Map.of(instance.generation(), reason), null);
        } else if (slot.upstreams().awaited() != null) {
            return waiting(instance, "waiting for " + slot.upstreams().awaited(), !deploying);
        }
        Placement placement = new StandInPlacer(environment, fleet).place(slot);
        if (!(placement instanceof Placement.On on)) {
            return waiting(instance, "waiting for a node: " + placement.reason(), true);
        }
        var swarms = new Swarms(new DesiredState(diff, List.of(), List.of(), null, shown -> false), environment, fleet);
        Workload workload = slot.workload();
        return doing(new Action.Prepare(
                instance.generation(),
                on.node(),
                workload,
                new Generation.Peers(swarms.peers(workload, on.node()), swarms.holders(workload, on.node())),
                null));
    }

    private Reconciliation start(Instance instance, Slot slot) {
        if (environment.instances().stream().anyMatch(other -> other.isInTheWayOf(instance))) {
            return waiting(instance, "waiting for another instance to finish with its volumes", false);
        } else if (deploying && slot.upstreams().awaited() != null) {
            return waiting(instance, "waiting for " + slot.upstreams().awaited(), false);
        }
        String node = instance.placedNode();
        return doing(new Action.Start(
                instance.generation(),
                slot.upstreams().addressesFor(node),
                slot.upstreams().nodesFor(node),
                Map.of(),
                Duration.ZERO));
    }

    /** @param limited whether the time counts against its {@code stallTimeout} */
    private Reconciliation waiting(Instance instance, String reason, boolean limited) {
        Duration limit = instance.spec().stallTimeout();
        if (limited && Timeouts.hasWaitedForANode(instance, limit, environment)) {
            return failing(instance.failing(
                    ErrorCode.NO_CAPACITY,
                    "Expected it to be placed within " + Wording.duration(limit) + ", and it was still " + reason
                            + "."));
        }
        boolean excused = !limited && instance.since().isBefore(environment.now());
        return new Reconciliation(
                excused ? List.of(new Action.CountWaitFrom(instance.generation(), environment.now())) : List.of(),
                Map.of(instance.generation(), reason),
                null);
    }

    private Reconciliation again(Instance instance, Wanted wanted, List<String> avoided) {
        boolean refused = instance.failure() != null;
        Instance next = Instance.unplaced(
                        environment.nextGeneration(),
                        wanted.definition,
                        0,
                        null,
                        Owner.NOBODY,
                        refused ? instance.since() : environment.now())
                .asOneOffFor(requireNonNull(instance.spec().oneOffFor()))
                .avoiding(avoided, environment.now());
        return doing(new Action.Retire(instance.generation()), new Action.Create(next));
    }

    private static Reconciliation doing(Action... actions) {
        return new Reconciliation(List.of(actions), Map.of(), null);
    }

    private static Reconciliation failing(Failure fault) {
        return new Reconciliation(List.of(), Map.of(), fault);
    }
}
