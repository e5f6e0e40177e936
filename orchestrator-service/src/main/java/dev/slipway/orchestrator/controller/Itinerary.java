package dev.slipway.orchestrator.controller;

import dev.slipway.orchestrator.controller.strategy.Canary;
import dev.slipway.orchestrator.controller.strategy.Stop;
import dev.slipway.orchestrator.controller.strategy.Waves;
import dev.slipway.orchestrator.environment.Change;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.Layout;
import dev.slipway.orchestrator.reconcile.Restraint;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.status.Role;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The checkpoints of one deployment. The first stops of all its workloads make one checkpoint, their second stops the
 * next, and so on, so one approval covers them all. A deployment that only prepares has one more before those.
 */
public final class Itinerary {
    private static final int LONGEST_DESCRIPTION = 500;

    private final Target target;
    private final boolean preparesFirst;
    private final Set<String> changed = new HashSet<>();
    private final Map<String, List<Stop>> stops = new LinkedHashMap<>();

    /**
     * The way to one checkpoint.
     *
     * @param stops by workload. Empty while it only prepares
     * @param chosen by workload, the replicas that its stop is about
     */
    public record Leg(
            int number, int of, Map<String, Stop> stops, Map<String, Set<Integer>> chosen, Restraint restraint) {
        public boolean needsApproval() {
            return stops.isEmpty() || stops.values().stream().anyMatch(Stop::approve);
        }

        public Duration bake() {
            return stops.values().stream()
                    .map(Stop::bake)
                    .max(Comparator.naturalOrder())
                    .orElse(Duration.ZERO);
        }

        public String description() {
            return stops.isEmpty()
                    ? "everything is downloaded and verified, and nothing has changed yet"
                    : Wording.shorten(
                            stops.entrySet().stream()
                                    .map(stop -> stop.getKey() + " has "
                                            + stop.getValue().description())
                                    .collect(Collectors.joining("; ")),
                            LONGEST_DESCRIPTION);
        }
    }

    /** Only a new definition that replaces another is put on trial. A rollback is not, since it is wanted at once. */
    public Itinerary(Change change, Target target, Target inForce) {
        this.target = target;
        this.preparesFirst = change.prepare();
        Map<String, String> before = inForce.fingerprints();
        for (Definition definition : target.definitions()) {
            Workload workload = definition.workload();
            if (!definition.fingerprint().equals(before.get(workload.name()))) {
                changed.add(workload.name());
                List<Stop> own = Stream.concat(Canary.stopsOf(workload).stream(), Waves.stopsOf(workload).stream())
                        .toList();
                if (before.containsKey(workload.name()) && !own.isEmpty() && !(change instanceof Change.Rollback)) {
                    stops.put(workload.name(), own);
                }
            }
        }
    }

    /** Each checkpoint in words. */
    public List<String> describe(Environment environment, Fleet fleet) {
        return IntStream.range(0, count())
                .mapToObj(passed -> legAfter(passed, environment, fleet).orElseThrow())
                .map(leg -> (leg.bake().isZero()
                                ? "Awaits approval"
                                : "Bakes for " + Wording.duration(leg.bake())
                                        + (leg.needsApproval() ? " and awaits approval" : ""))
                        + " when " + leg.description() + ".")
                .toList();
    }

    private int count() {
        return (preparesFirst ? 1 : 0)
                + stops.values().stream().mapToInt(List::size).max().orElse(0);
    }

    /** Empty once all have been passed. */
    public Optional<Leg> legAfter(int passed, Environment environment, Fleet fleet) {
        int offset = preparesFirst ? 1 : 0;
        int count = count();
        if (passed >= count) {
            return Optional.empty();
        }
        boolean preparing = passed < offset;
        Set<String> needed = neededByTrials();
        Set<String> planned = target.names();
        Map<String, List<Instance>> instances = environment.instances().stream()
                .filter(instance -> !instance.spec().purge())
                .collect(Collectors.groupingBy(Instance::workload));
        Map<String, Stop> due = new LinkedHashMap<>();
        Map<String, Set<Integer>> held = new HashMap<>();
        Map<String, Set<Integer>> chosen = new HashMap<>();
        for (Definition definition : target.definitions()) {
            String name = definition.workload().name();
            List<Stop> own = stops.getOrDefault(name, List.of());
            List<Layout.Position> positions = Layout.of(
                    definition.workload(), planned, instances.getOrDefault(name, List.of()), environment, fleet);
            Set<Integer> all =
                    positions.stream().map(Layout.Position::replica).collect(Collectors.toCollection(HashSet::new));
            if (preparing || (own.isEmpty() && changed.contains(name) && !needed.contains(name))) {
                held.put(name, all);
            } else if (passed - offset < own.size()) {
                Stop stop = own.get(passed - offset);
                due.put(name, stop);
                Set<Integer> admitted = admitted(stop, definition, positions, fleet);
                chosen.put(name, admitted);
                all.removeAll(admitted);
                positions.stream()
                        .filter(position -> hasBegun(position, definition))
                        .forEach(position -> all.remove(position.replica()));
                held.put(name, all);
            }
        }
        Map<String, Restraint.Trial> trials = new HashMap<>();
        due.forEach((name, stop) -> trials.put(name, stop.trial()));
        return Optional.of(new Leg(passed + 1, count, due, chosen, new Restraint(held, trials)));
    }

    /** A canary cannot start without its migration. Any other change waits for the last checkpoint. */
    private Set<String> neededByTrials() {
        Map<String, Set<String>> dependencies = Plan.of(
                        target.definitions().stream().map(Definition::workload).toList())
                .allDependencies();
        return stops.keySet().stream()
                .flatMap(name -> dependencies.getOrDefault(name, Set.of()).stream())
                .collect(Collectors.toSet());
    }

    /** One that has begun stays in, so that the choice holds while nodes come and go. What is left of an earlier version does not count. */
    private static boolean hasBegun(Layout.Position position, Definition definition) {
        return position.members().stream()
                .anyMatch(member -> member.run().ran()
                        && member.isOf(definition)
                        && member.owner().role() != Role.REMOVED);
    }

    private static Set<Integer> admitted(
            Stop stop, Definition definition, List<Layout.Position> positions, Fleet fleet) {
        List<Stop.Replica> able = positions.stream()
                .filter(position -> !fleet.isLost(position.requiredNode()))
                .filter(position -> position.members().stream()
                        .noneMatch(member -> member.isWrittenOff() && member.isOf(definition)))
                .sorted(Comparator.comparing(position -> !hasBegun(position, definition)))
                .map(position -> new Stop.Replica(
                        position.replica(),
                        nodeOf(position, fleet).map(Node::labels).orElse(Map.of())))
                .toList();
        return stop.admits().apply(able).stream().map(Stop.Replica::number).collect(Collectors.toSet());
    }

    private static Optional<Node> nodeOf(Layout.Position position, Fleet fleet) {
        return fleet.find(position.requiredNode())
                .or(() -> position.members().stream()
                        .filter(Instance::isAssigned)
                        .flatMap(member -> fleet.find(member.node()).stream())
                        .findFirst());
    }
}
