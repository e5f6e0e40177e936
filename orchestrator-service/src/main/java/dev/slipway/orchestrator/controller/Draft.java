package dev.slipway.orchestrator.controller;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.controller.strategy.RollingUpdate;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.DesiredReplica;
import dev.slipway.orchestrator.reconcile.DesiredReplica.Terms;
import dev.slipway.orchestrator.reconcile.DesiredState;
import dev.slipway.orchestrator.reconcile.Gate;
import dev.slipway.orchestrator.reconcile.Group;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Slot;
import dev.slipway.orchestrator.reconcile.StandIns;
import dev.slipway.orchestrator.reconcile.UpstreamUse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A desired state while a controller puts it together. */
final class Draft {

    final InstanceDiff diff;

    private final UpstreamUse upstreamUse;
    private final Predicate<Instance> undone;
    private final Fleet fleet;
    private final Map<Slot, DesiredReplica> replicas = new LinkedHashMap<>();
    private final List<Instance> released = new ArrayList<>();

    /** @param undone the instances of a deployment that is being undone, which go whatever else stays */
    Draft(InstanceDiff diff, Predicate<Instance> undone, Fleet fleet) {
        this.undone = undone;
        this.diff = diff;
        this.fleet = fleet;
        Set<Instance> stuck = diff.slots()
                .filter(Slot::isLeftEmpty)
                .flatMap(Slot::others)
                .filter(old -> old.is(Phase.RUN))
                .collect(Collectors.toSet());
        this.upstreamUse =
                new UpstreamUse(diff, neededByNodesBehind().or(stuck::contains).and(undone.negate()), fleet);
    }

    /** Asks for every slot, and releases what has been replaced. Moving an instance that fills its slot is a repair. */
    void fillEverySlot(
            Function<Slot, Terms> termsIfEmpty, Function<Slot, Optional<Gate>> outer, Predicate<Workload> allAtOnce) {
        var strategy = new RollingUpdate(upstreamUse, fleet);
        for (Group group : diff.groups()) {
            Map<Slot, Gate> gates = strategy.gates(group, outer, allAtOnce.test(group.workload()));
            for (Slot slot : group.slots()) {
                boolean filled = slot.is(Slot.State.FILLED);
                replicas.put(
                        slot,
                        new DesiredReplica(slot, gates.get(slot), filled ? Terms.REPAIR : termsIfEmpty.apply(slot)));
                if (filled) {
                    release(slot.replaced().filter(old -> !slot.keeps(old)));
                }
            }
        }
    }

    /** Brings back what worked on a node, where that has made way for something that has been given up on. */
    void fallBackWhereGivenUp(Environment environment) {
        List<Slot> givenUp = diff.slots()
                .filter(slot -> slot.is(Slot.State.GIVEN_UP) && slot.fallback().isPresent())
                .toList();
        if (!givenUp.isEmpty()) {
            var standIns = new StandIns(diff, environment, fleet);
            givenUp.forEach(slot -> standIns.fallBack(slot).ifPresent(this::addStandIn));
        }
    }

    /** Outside a rollout, only what replaces an earlier version has to prove itself. */
    static Duration probationBesideFallback(Slot slot) {
        return slot.fallback().isPresent() ? slot.workload().update().settle() : Duration.ZERO;
    }

    @Nullable
    Gate gateOf(Slot slot) {
        return requireNonNull(replicas.get(slot)).gate();
    }

    void addStandIn(Slot standIn) {
        replicas.put(
                standIn,
                new DesiredReplica(standIn, Gate.ofDependencies(standIn).orElse(null), Terms.REPAIR));
    }

    /** For one with the slot's own definition, since both would claim one candidate. The slot's terms hold, and its gate does not. */
    void replaceWithStandIn(Slot slot, Slot standIn) {
        Terms terms = requireNonNull(replicas.remove(slot)).terms();
        replicas.put(
                standIn,
                new DesiredReplica(standIn, Gate.ofDependencies(standIn).orElse(null), terms));
    }

    /** Each as soon as no dependent has its address any more. */
    void release(Stream<Instance> instances) {
        instances
                .filter(instance ->
                        undone.test(instance) ? !upstreamUse.includesForNow(instance) : !upstreamUse.includes(instance))
                .forEach(released::add);
    }

    /** Whoever has their addresses. */
    void stop(Stream<Instance> instances) {
        instances.forEach(released::add);
    }

    /** Releases what nothing replaces. */
    void releaseRemoved(Predicate<Instance> spared) {
        release(diff.strays().stream().filter(spared.negate()));
        release(diff.slots().filter(slot -> slot.is(Slot.State.FILLED)).flatMap(Slot::others));
    }

    /** Of the workloads that the target lacks, what stays on a node until that has caught up. */
    Predicate<Instance> neededByNodesBehind() {
        Set<String> behind = diff.slots()
                .filter(slot -> slot.workload().everyNode() && !slot.workload().isJob() && !slot.is(Slot.State.FILLED))
                .map(Slot::requiredNode)
                .collect(Collectors.toSet());
        return stray -> stray.isUp()
                && behind.contains(stray.node())
                && diff.group(stray.workload()).isEmpty();
    }

    DesiredState finish(@Nullable String deploymentId) {
        return new DesiredState(diff, List.copyOf(replicas.values()), released, deploymentId, undone);
    }
}
