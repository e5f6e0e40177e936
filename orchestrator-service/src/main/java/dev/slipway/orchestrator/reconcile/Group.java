package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.Slot.State;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One workload of a target, and how each of its slots stands. */
public final class Group {

    private final Definition definition;
    private final Target target;
    private final Fleet fleet;
    private final Instant now;
    private final List<Group> dependencies;
    private final Upstreams upstreams;
    private final List<Slot> slots;
    private final boolean givenUp;
    private final boolean usable;
    private final UpstreamOffers offers;

    /** Where it has been given up on, so that a dependent there must stay as it is. */
    private final Set<String> stuckNodes = new HashSet<>();

    Group(
            Definition definition,
            List<Layout.Position> positions,
            List<Group> dependencies,
            Target target,
            Fleet fleet,
            Instant now) {
        this.definition = definition;
        this.target = target;
        this.fleet = fleet;
        this.now = now;
        this.dependencies = dependencies;
        this.upstreams = new Upstreams(
                workload(),
                dependencies.stream()
                        .map(dependency -> new Upstreams.Dependency(
                                dependency.name(),
                                dependency.workload().fixedPorts(),
                                dependency.offers,
                                dependency.has(State.GIVEN_UP),
                                dependency.isStopped()))
                        .toList(),
                dependencies.stream()
                        .filter(dependency -> !dependency.usable)
                        .map(Group::name)
                        .findFirst()
                        .orElse(null));
        this.slots = positions.stream()
                .map(position -> new Slot(definition, upstreams, position, assess(position), target.restraint()))
                .toList();
        // Until a checkpoint is passed, dependents stay with the old instances, and new ones are given those too.
        this.offers = new UpstreamOffers(
                Stream.concat(
                        slots.stream().flatMap(slot -> slot.replaced().filter(slot::keeps)),
                        slots.stream().map(Slot::current).filter(Objects::nonNull)),
                workload().stablePorts(),
                fleet);
        // One replica that will not start must not keep dependents from being started elsewhere.
        boolean lacking = has(State.GIVEN_UP)
                && !(has(State.FILLED) && (!workload().isJob() || workload().everyNode()));
        this.givenUp = lacking || dependencies.stream().anyMatch(dependency -> dependency.givenUp);
        this.usable = upstreams.awaited() == null
                && !lacking
                && slots.stream()
                        .noneMatch(slot -> slot.isOpen()
                                && (!slot.isHeld()
                                        || (offers.isEmpty() && workload().hasPorts())));
        slots.stream()
                .filter(slot -> workload().everyNode()
                        && slot.is(State.GIVEN_UP)
                        && (workload().isJob() || slot.fallback().isPresent()))
                .forEach(slot -> stuckNodes.add(slot.requiredNode()));
    }

    Definition definition() {
        return definition;
    }

    public Workload workload() {
        return definition.workload();
    }

    /** Whether new instances run beside the old ones for now. */
    public boolean keepsOld() {
        return target.restraint().keepsOldOf(name());
    }

    public List<Slot> slots() {
        return slots;
    }

    public boolean isOf(Definition other) {
        return definition.fingerprint().equals(other.fingerprint());
    }

    public boolean has(State state) {
        return slots.stream().anyMatch(slot -> slot.is(state));
    }

    String name() {
        return workload().name();
    }

    /** Whether someone has stopped it, or a replica of it. */
    private boolean isStopped() {
        return workload().isStopped()
                || slots.stream().anyMatch(slot -> target.paused().test(name(), slot.replica()));
    }

    /** A dependency that is not up yet. */
    @Nullable
    String awaited() {
        return upstreams.awaited();
    }

    /** Whether this or one of its dependencies will not come up for now. */
    boolean isGivenUp() {
        return givenUp;
    }

    static boolean forbidsRetry(Instance member, Definition definition, Instant now) {
        Instant retryAt = member.setbacks().retryAt();
        return retryAt != null && retryAt.isAfter(now) && member.isOf(definition);
    }

    private Slot.Assessment assess(Layout.Position position) {
        if (target.paused().test(name(), position.replica())) {
            return new Slot.Assessment(State.EXCUSED, null, null, false);
        }
        Instance current = null;
        for (Instance member : position.members()) {
            boolean blamed = member.failure() != null && !member.run().completed();
            if (member.hasArrived()
                    && !blamed
                    && matches(member, position)
                    && (current == null || isLeaving(current) || !isLeaving(member))) {
                current = member;
            }
        }
        boolean mustWait = (current != null || target.heedsRetryTimes().test(workload()))
                && position.members().stream().anyMatch(member -> forbidsRetry(member, definition, now));
        boolean blocked = mustWait
                || dependencies.stream()
                        .anyMatch(dependency ->
                                dependency.givenUp || dependency.stuckNodes.contains(position.requiredNode()));
        if (current != null) {
            boolean moves = isLeaving(current) && !blocked;
            return new Slot.Assessment(State.FILLED, current, moves ? candidateIn(position) : null, moves);
        } else if (workload().isJob() && !target.runs().test(workload())) {
            return new Slot.Assessment(State.EXCUSED, null, null, false);
        } else if (workload().everyNode() && fleet.isLost(position.requiredNode())) {
            return new Slot.Assessment(State.EXCUSED, null, candidateIn(position), false);
        } else if (blocked) {
            return new Slot.Assessment(State.GIVEN_UP, null, null, false);
        }
        Instance candidate = candidateIn(position);
        return new Slot.Assessment(
                candidate != null && target.hopeless().test(candidate, upstreams) ? State.GIVEN_UP : State.OPEN,
                null,
                candidate,
                true);
    }

    private @Nullable Instance candidateIn(Layout.Position position) {
        return position.members().stream()
                .filter(member -> member.isLive() && !member.hasArrived() && matches(member, position))
                .findFirst()
                .orElse(null);
    }

    private boolean isLeaving(Instance instance) {
        return instance.isRunning()
                && (fleet.isDraining(instance.node()) || fleet.isTimedOut(instance.node()))
                && workload().isMovable();
    }

    private boolean matches(Instance instance, Layout.Position position) {
        if (instance.replica() != position.replica()
                || !instance.isOf(definition)
                || target.outdated().test(instance)) {
            return false;
        }
        if (instance.run().completed() || !instance.isAssigned()) {
            return true;
        }
        // It may have been placed before the volumes were, or they may have been moved since.
        boolean astray = !instance.run().ran()
                && position.requiredNode() != null
                && !position.requiredNode().equals(instance.node());
        return !astray
                && fleet.find(instance.node())
                        .filter(node -> Selector.selects(workload(), node))
                        .isPresent()
                && upstreams.areKnownTo(instance);
    }
}
