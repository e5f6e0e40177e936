package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Fields;
import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.rollout.Goal.Mode;
import dev.slipway.orchestrator.rollout.Slot.State;
import dev.slipway.schemas.plan.Workload;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One workload of the goal, and how each of its slots stands. It changes nothing. */
final class Group {

    final Workload workload;
    final String fingerprint;
    final List<Slot> slots;

    private final Goal goal;
    private final Fleet fleet;
    private final Instant now;
    private final List<Group> dependencies;
    private final @Nullable Group awaited;
    private final boolean dependencyGivenUp;
    private final boolean givenUp;
    private final boolean usable;
    private final UpstreamOffers offers;

    Group(Workload workload, List<Slot> slots, List<Group> dependencies, Goal goal, Fleet fleet, Instant now) {
        this.workload = workload;
        this.fingerprint = Fields.fingerprint(workload);
        this.slots = slots;
        this.goal = goal;
        this.fleet = fleet;
        this.now = now;
        this.dependencies = dependencies;
        this.awaited = dependencies.stream()
                .filter(dependency -> !dependency.usable)
                .findFirst()
                .orElse(null);
        this.dependencyGivenUp = dependencies.stream().anyMatch(dependency -> dependency.givenUp);
        slots.forEach(this::assess);
        this.offers =
                new UpstreamOffers(slots.stream().map(slot -> slot.current).filter(Objects::nonNull), fleet);
        // Between deployments, one replica that will not start must not keep dependents from being moved.
        boolean lacking =
                has(State.GIVEN_UP) && !(goal.is(Mode.MAINTAIN) && !Plans.isJob(workload) && has(State.FILLED));
        this.givenUp = dependencyGivenUp || lacking;
        this.usable = awaited == null && !has(State.OPEN) && !lacking;
    }

    String name() {
        return workload.getName();
    }

    boolean has(State state) {
        return slots.stream().anyMatch(slot -> slot.state == state);
    }

    boolean isUnpinned() {
        return Plans.unpinnedSource(workload).isPresent();
    }

    /** A dependency that is not up yet. */
    @Nullable
    Group awaited() {
        return awaited;
    }

    /** Whether this or one of its dependencies will not come up in this pass's mode. */
    boolean isGivenUp() {
        return givenUp;
    }

    /**
     * The addresses that an instance on this node gets, which are only such as the node can use. A guest is told none, so it
     * can know only published ports, and its node opens the way to those.
     */
    Map<String, Map<String, String>> upstreamsFor(String node) {
        Map<String, Map<String, String>> upstreams = new HashMap<>();
        for (Group dependency : dependencies) {
            dependency
                    .offers
                    .usableFrom(node)
                    .map(Instance::addresses)
                    .ifPresent(offer -> upstreams.put(
                            dependency.name(), Plans.isVm(workload) ? dependency.publishedAmong(offer) : offer));
            if (Plans.isVm(workload) && dependency.offers.isEmpty()) {
                upstreams.put(dependency.name(), Map.of());
            }
        }
        return upstreams;
    }

    /** The nodes that those are on. */
    Map<String, String> upstreamNodesFor(String node) {
        Map<String, String> nodes = new HashMap<>();
        for (Group dependency : dependencies) {
            dependency.offers.usableFrom(node).ifPresent(offer -> nodes.put(dependency.name(), offer.placedNode()));
        }
        return nodes;
    }

    /** Whether no instance may start on this node now, since it can use none of the addresses that a dependency has. */
    boolean lacksAddressOn(String node) {
        return !Plans.isVm(workload)
                && dependencies.stream()
                        .anyMatch(dependency -> !dependency.offers.isEmpty()
                                && dependency.offers.usableFrom(node).isEmpty());
    }

    /** Whether it is a guest that lacks an entry, which 0.1.0 did not give or its node could not use, and all are up. */
    boolean lacksUpstreams(Instance instance) {
        return Plans.isVm(workload)
                && awaited == null
                && instance.isRunning()
                && !instance.stored.getUpstreams().keySet().containsAll(workload.getDependsOn());
    }

    private Map<String, String> publishedAmong(Map<String, String> addresses) {
        Map<String, String> published = new HashMap<>(addresses);
        published.values().removeIf(address -> !Plans.publishedPorts(workload).contains(portOf(address)));
        return published;
    }

    private static Set<Integer> portsOf(Map<String, String> addresses) {
        return addresses.values().stream().map(Group::portOf).collect(Collectors.toSet());
    }

    private static int portOf(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    private void assess(Slot slot) {
        for (Instance member : slot.members) {
            if (member.hasArrived()
                    && matches(member, slot)
                    && (slot.current == null || isLeaving(slot.current) || !isLeaving(member))) {
                slot.current = member;
            }
        }
        boolean blocked = dependencyGivenUp || slot.members.stream().anyMatch(this::forbidsRetry);
        if (slot.current != null) {
            slot.state = State.FILLED;
            slot.needsCandidate = isLeaving(slot.current) && !blocked;
        } else if (mustNotRun()) {
            slot.state = State.EXCUSED;
        } else if (workload.getEveryNode() && fleet.isLost(slot.requiredNode)) {
            slot.state = State.EXCUSED;
            slot.candidate = candidateOf(slot);
        } else if (blocked) {
            slot.state = State.GIVEN_UP;
        } else {
            slot.needsCandidate = true;
        }
        if (slot.needsCandidate) {
            slot.candidate = candidateOf(slot);
        }
        if (slot.isOpen()
                && goal.is(Mode.RESTORE)
                && slot.candidate != null
                && Patience.isHopeless(slot.candidate, fleet, now)) {
            slot.state = State.GIVEN_UP;
        }
    }

    private @Nullable Instance candidateOf(Slot slot) {
        return slot.members.stream()
                .filter(member -> member.isLive() && !member.hasArrived() && matches(member, slot))
                .findFirst()
                .orElse(null);
    }

    /** A job runs in a deployment, and on a node that joins under {@code replicas: all}. Never to make up for a loss. */
    private boolean mustNotRun() {
        return Plans.isJob(workload) && (goal.is(Mode.RESTORE) || (goal.is(Mode.MAINTAIN) && !workload.getEveryNode()));
    }

    boolean forbidsRetry(Instance member) {
        Instant retryAt = member.stored.getRetryAt();
        return retryAt != null
                && retryAt.isAfter(now)
                && member.stored.getFingerprint().equals(fingerprint);
    }

    private boolean isLeaving(Instance instance) {
        return instance.isRunning()
                && Plans.isMovable(workload)
                && (fleet.isDraining(instance.node()) || fleet.isTimedOut(instance.node()));
    }

    private boolean matches(Instance instance, Slot slot) {
        if (instance.replica() != slot.replica
                || !instance.stored.getFingerprint().equals(fingerprint)
                || (name().equals(goal.restart()) && instance.generation() < goal.firstGeneration())) {
            return false;
        }
        if (instance.stored.getCompleted() || !instance.isAssigned()) {
            return true;
        }
        return fleet.find(instance.node())
                        .filter(node -> Selector.selects(workload, node))
                        .isPresent()
                && knowsItsDependencies(instance);
    }

    /** While a dependency is on its way its address may yet stay the same, so there is nothing to hold against it. */
    private boolean knowsItsDependencies(Instance instance) {
        if (awaited != null || !instance.isRunning() || Plans.isJob(workload)) {
            return true;
        }
        return dependencies.stream().allMatch(dependency -> {
            if (Plans.isVm(workload)) {
                Map<String, String> known = instance.stored.getUpstreams().get(dependency.name());
                // One without an entry is about to be given it. None is rebooted because a dependency has moved.
                return known == null
                        || dependency.offers.isEmpty()
                        || portsOf(known).equals(portsOf(dependency.publishedAmong(dependency.offers.first())));
            }
            return dependency.offers.includeUpstreamOf(instance, dependency.name());
        });
    }
}
