package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Action;
import dev.slipway.orchestrator.environment.Briefing;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Generation;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.plan.Artifact;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Git;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps running instances up to date on their neighbours, their callers, the ref that they poll, calls and healing. */
public final class Briefings {

    private static final int MOST_CALLERS = 1000;

    /** About 6,000 addresses. A briefing travels in its assignment, which is one record. */
    private static final int MOST_ROUTE_CHARACTERS = 128 << 10;

    private final InstanceDiff diff;
    private final Environment environment;
    private final Fleet fleet;
    private final Weights weights;
    private final Map<String, List<Instance>> assigned;
    private final Map<Long, Briefing.Poll> polls = new HashMap<>();
    private final Map<String, Directory> directories = new HashMap<>();
    private final Map<String, List<String>> callers = new HashMap<>();
    private final List<Action> actions = new ArrayList<>();
    private final Map<Long, String> notices = new HashMap<>();

    /** @param diff against what the environment is on its way to */
    public Briefings(InstanceDiff diff, Target inForce, Environment environment, Fleet fleet) {
        this.diff = diff;
        this.environment = environment;
        this.fleet = fleet;
        weights = Weights.of(diff);
        assigned = environment.instances().stream()
                .filter(Instance::isAssigned)
                .collect(Collectors.groupingBy(Instance::workload));
        inForce.definitions().forEach(this::appointPoller);
        environment.allInstances().stream().filter(Instance::isRunning).forEach(this::brief);
    }

    public List<Action> actions() {
        return actions;
    }

    /** By generation, which neighbour is out of its reach. */
    public Map<Long, String> notices() {
        return notices;
    }

    private void appointPoller(Definition definition) {
        Workload workload = definition.workload();
        Artifact artifact = workload.artifact();
        Git git = artifact == null ? null : artifact.source().git();
        if (artifact == null || artifact.poll() == null || git == null) {
            return;
        }
        String auth = artifact.auth();
        var poll = new Briefing.Poll(
                artifact.source().location(),
                git.ref(),
                auth,
                auth == null ? null : environment.secretVersions(Set.of(auth)).get(auth),
                artifact.poll());
        instancesOf(workload.name())
                .filter(instance -> instance.isUp() && instance.isOf(definition))
                .min(Comparator.comparing(instance -> fleet.isLost(instance.node())))
                .ifPresent(poller -> polls.put(poller.generation(), poll));
    }

    private void brief(Instance instance) {
        // One that is on its way out and has never had a briefing is not worth reading its definition for.
        Optional<Workload> definition =
                instance.contact().briefed() == null && instance.isUp() ? aimedAt(instance) : definitionOf(instance);
        var briefing = new Briefing(
                definition.map(workload -> neighboursOf(instance, workload)).orElse(List.of()),
                definition
                        .filter(workload -> !workload.expose().isEmpty())
                        .map(workload -> callers.computeIfAbsent(workload.name(), this::callersOf))
                        .orElse(List.of()),
                polls.get(instance.generation()),
                Calls.waitingFor(instance, environment),
                Healing.orderFor(instance, environment.now()));
        if (!Objects.equals(briefing.digest(), instance.contact().briefed())) {
            actions.add(new Action.Brief(instance.generation(), briefing));
        }
    }

    private List<Briefing.Neighbour> neighboursOf(Instance instance, Workload workload) {
        Map<String, List<String>> names = new TreeMap<>();
        workload.neighbours()
                .forEach((name, neighbour) -> names.computeIfAbsent(neighbour, absent -> new ArrayList<>())
                        .add(name));
        List<Briefing.Neighbour> neighbours = new ArrayList<>();
        int room = MOST_ROUTE_CHARACTERS;
        for (Map.Entry<String, List<String>> named : names.entrySet()) {
            String neighbour = named.getKey();
            List<Briefing.Route> routes =
                    neighbour.equals(workload.name()) ? List.of() : routesFrom(instance, neighbour);
            int size = routes.stream()
                    .flatMap(route -> route.addresses().stream())
                    .mapToInt(String::length)
                    .sum();
            boolean fits = size <= room;
            if (!fits) {
                notices.putIfAbsent(
                        instance.generation(),
                        "cannot reach " + neighbour
                                + ", since its neighbours have too many ports and replicas together");
            } else {
                room -= size;
            }
            neighbours.add(new Briefing.Neighbour(neighbour, named.getValue(), fits ? routes : List.of()));
        }
        return neighbours;
    }

    private List<Briefing.Route> routesFrom(Instance instance, String neighbour) {
        Directory directory = directories.computeIfAbsent(
                neighbour,
                name -> new Directory(
                        instancesOf(name).filter(other -> !weights.isHidden(other)), this::definitionOf, fleet));
        List<Briefing.Route> routes = directory.routesFrom(instance.placedNode());
        if (routes.isEmpty() && !directory.isEmpty() && instance.isHealthy()) {
            notices.putIfAbsent(
                    instance.generation(),
                    "cannot reach " + neighbour + ", whose address is of no use on node " + instance.node());
        }
        return routes;
    }

    /** Also those that are only being prepared, so that the way is open when they start. */
    private List<String> callersOf(String workload) {
        return environment.allInstances().stream()
                .filter(Instance::isAssigned)
                .filter(instance -> definitionOf(instance)
                        .filter(caller -> caller.dependsOn().contains(workload)
                                || caller.links().containsValue(workload))
                        .isPresent())
                .flatMap(instance -> fleet.find(instance.node()).map(Node::whereabouts).stream())
                .flatMap(whereabouts ->
                        Stream.concat(Stream.of(whereabouts.host()), Stream.ofNullable(whereabouts.site())))
                .distinct()
                .sorted()
                .limit(MOST_CALLERS)
                .toList();
    }

    private Stream<Instance> instancesOf(String workload) {
        return assigned.getOrDefault(workload, List.of()).stream();
    }

    private Optional<Workload> definitionOf(Instance instance) {
        return aimedAt(instance).or(() -> environment.generationOf(instance).map(Generation::definition));
    }

    /** Its links may have changed since the instance was made. */
    private Optional<Workload> aimedAt(Instance instance) {
        return diff.group(instance.workload())
                .map(Group::definition)
                .filter(definition -> !instance.isOneOff() && instance.isOf(definition))
                .map(Definition::workload);
    }
}
