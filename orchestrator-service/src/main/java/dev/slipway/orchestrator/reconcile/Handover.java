package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.plan.Update;
import dev.slipway.orchestrator.plan.Workload;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts prepared candidates. The new one starts first, unless it needs the old one's volume or published port. */
final class Handover {

    private final DesiredState desired;
    private final Environment environment;
    private final Steps steps;

    /** The generations that fill a slot or are on their way to. */
    private final Set<Long> wanted;

    /** By node, those that are not wanted and may still hold a volume or a published port. */
    private final Map<String, List<Instance>> holders;

    Handover(DesiredState desired, Environment environment, Steps steps) {
        this.desired = desired;
        this.environment = environment;
        this.steps = steps;
        this.wanted = desired.replicas().stream()
                .flatMap(replica -> wantedIn(replica.slot()))
                .map(Instance::generation)
                .collect(Collectors.toSet());
        this.holders = environment.instances().stream()
                .filter(instance -> instance.occupiesNode() && !wanted.contains(instance.generation()))
                .filter(instance -> !instance.spec().volumes().isEmpty()
                        || !instance.spec().publishedPorts().isEmpty())
                .collect(Collectors.groupingBy(Instance::placedNode));
    }

    /** What is on its way to nowhere goes at once. What has come up goes only when it is released. */
    void dismissSurplus(List<Instance> misplaced) {
        for (Instance instance : environment.instances()) {
            if (instance.isLive()
                    && !instance.isUp()
                    && (!wanted.contains(instance.generation()) || misplaced.contains(instance))) {
                steps.dismiss(instance, desired.shown().test(instance));
            }
        }
    }

    void keep(DesiredReplica replica) {
        Update update = replica.slot().workload().update();
        replica.slot().members().stream()
                .filter(member -> member.is(Phase.RUN)
                        && !(member.spec().grace().equals(update.grace())
                                && member.spec().drain().equals(update.drain())))
                .forEach(member -> steps.add(new Action.Retime(member.generation(), update.grace(), update.drain())));
        Upstreams upstreams = replica.slot().upstreams();
        wantedIn(replica.slot()).forEach(instance -> {
            if (instance.is(Phase.WITHDRAWN)) {
                steps.add(new Action.Reinstate(instance.generation()));
            }
            // The guest runs on. Its node needs them to open the way at its next boot.
            if (upstreams.areIncompleteFor(instance)) {
                Map<String, Map<String, String>> addresses = upstreams.addressesFor(instance.placedNode());
                addresses.putAll(instance.run().upstreams());
                if (!addresses.equals(instance.run().upstreams())) {
                    steps.add(new Action.Connect(instance.generation(), addresses));
                }
            }
        });
    }

    void start(DesiredReplica replica, Instance candidate) {
        String node = candidate.placedNode();
        Slot slot = replica.slot();
        Optional<VolumeLocation> inherited = Optional.ofNullable(environment
                        .volumes()
                        .claimedBy(slot.workload(), desired.diff().names())
                        .get(slot.replica()))
                .filter(location -> !location.workload().equals(candidate.workload()));
        Predicate<Instance> isInTheWay = old -> old.isInTheWayOf(candidate)
                || (old.occupiesNode()
                        && node.equals(old.node())
                        && inherited
                                .filter(location ->
                                        environment.usesVolumes(old, location.workload(), location.replica()))
                                .isPresent());
        List<Instance> inTheWay = holders.getOrDefault(node, List.of()).stream()
                .filter(isInTheWay)
                .toList();
        if (replica.gate() != null) {
            steps.explain(candidate, replica.gate().reason());
        } else if (slot.workload().isScheduled() && inherited.isEmpty()) {
            steps.add(new Action.LeaveToItsSchedule(candidate.generation()));
        } else if (environment.oneOffs().stream().anyMatch(isInTheWay)) {
            steps.explain(candidate, "waiting for a run or a copy to finish with its volumes");
        } else if (inTheWay.isEmpty()) {
            inherited.ifPresent(location -> steps.add(new Action.Rename(location, candidate.workload())));
            if (slot.workload().isScheduled()) {
                // It never starts, so its node moves the volumes as it prepares the one that takes its place.
                steps.dismiss(candidate, false);
            } else {
                steps.add(new Action.Start(
                        candidate.generation(),
                        slot.upstreams().addressesFor(node),
                        slot.upstreams().nodesFor(node),
                        portsToInherit(slot, node),
                        replica.terms().probation()));
            }
        } else {
            steps.explain(candidate, "waiting for the old instance to stop");
            inTheWay.forEach(steps::stop);
        }
    }

    /** A service that replaces nothing and needs nothing has no reason to report back between unpacking and starting. */
    void startIfItNeedsNothing(DesiredReplica replica, Instance candidate) {
        Workload workload = replica.slot().workload();
        if (replica.slot().members().stream().noneMatch(member -> member.run().ran())
                && !replica.slot().isHeld()
                && !workload.isJob()
                && workload.dependsOn().isEmpty()
                && workload.publishedPorts().isEmpty()
                && !workload.hasVolumes()) {
            steps.add(new Action.Start(candidate.generation(), Map.of(), Map.of(), Map.of(), Duration.ZERO));
        }
    }

    /** Once its grace period is over, and the proxies have finished with it or have had their time. */
    void retireWithdrawn() {
        for (Instance instance : environment.instances()) {
            if (instance.is(Phase.WITHDRAWN)
                    && !wanted.contains(instance.generation())
                    && !environment.now().isBefore(Timeouts.endOfGrace(instance))) {
                if (steps.isProxied(instance) && environment.now().isBefore(Timeouts.endOfDrain(instance))) {
                    steps.explain(instance, "withdrawn, and waiting for its requests to end");
                } else {
                    steps.retire(instance);
                }
            }
        }
    }

    private static Stream<Instance> wantedIn(Slot slot) {
        return Stream.concat(Stream.ofNullable(slot.current()), Stream.ofNullable(slot.candidate()));
    }

    /** A successor that takes the same ports spares its dependents a restart. */
    private static Map<String, Integer> portsToInherit(Slot slot, String node) {
        Instance predecessor = slot.predecessor();
        Map<String, Integer> ports = new HashMap<>();
        if (predecessor != null && predecessor.is(Phase.ENDED) && node.equals(predecessor.node())) {
            predecessor.addresses().forEach((name, address) -> ports.put(name, Upstreams.portOf(address)));
        }
        return ports;
    }
}
