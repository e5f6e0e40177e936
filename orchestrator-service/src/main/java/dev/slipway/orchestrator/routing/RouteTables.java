package dev.slipway.orchestrator.routing;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Routing;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.plan.Definition;
import dev.slipway.orchestrator.plan.Front;
import dev.slipway.orchestrator.reconcile.Group;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Restraint;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Weights;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what each node's proxy should serve now. It changes nothing. */
final class RouteTables {
    /** For a successor that had to let the old instance stop first. */
    private static final Duration TIME_TO_START = Duration.ofMinutes(1);

    private static final Duration LONGEST_HOLD = Duration.ofMinutes(10);

    /** Enough for a node to restart what has crashed. */
    private static final Duration HOLD = Duration.ofSeconds(5);

    private static final int MOST_PEERS = 16;

    /** @param beyondReach as in {@link Proxy} */
    record Table(List<Routing.Route> routes, Map<String, List<String>> beyondReach) {
        static final Table EMPTY = new Table(List.of(), Map.of());
    }

    private final InstanceDiff diff;
    private final Target inForce;
    private final Fleet fleet;
    private final Weights weights;
    private final @Nullable String trial;
    private final Map<String, List<Instance>> live;
    private final Services services;
    private final Map<String, Set<Integer>> published;
    private final Map<Services.Name, Backends> backends = new HashMap<>();

    /** @param diff against what the environment is on its way to */
    RouteTables(InstanceDiff diff, Target inForce, @Nullable String trial, Environment environment, Fleet fleet) {
        this.diff = diff;
        this.inForce = inForce;
        this.fleet = fleet;
        this.trial = trial;
        weights = Weights.of(diff);
        live = environment.instances().stream()
                .filter(Instance::isLive)
                .collect(Collectors.groupingBy(Instance::workload));
        services = new Services(
                diff.groups().stream().map(Group::workload).toList(),
                inForce.definitions().stream().map(Definition::workload).toList(),
                environment.instances().stream()
                        .filter(instance -> (instance.isAssigned() || instance.occupiesNode())
                                && !instance.spec().purge())
                        .collect(Collectors.groupingBy(Instance::workload, TreeMap::new, Collectors.toList())),
                environment.oneOffs().stream().filter(Instance::occupiesNode).toList(),
                environment.proxies(),
                diff.restraint().equals(Restraint.NONE),
                fleet);
        published = services.published();
    }

    Set<String> nodes() {
        return services.byNode().keySet();
    }

    Table of(Node node) {
        Map<Services.Name, Services.Service> served = services.byNode().get(node.id());
        if (served == null) {
            return Table.EMPTY;
        }
        Set<String> taken = published.getOrDefault(node.id(), Set.of()).stream()
                .map(String::valueOf)
                .collect(Collectors.toSet());
        List<Routing.Route> routes = new ArrayList<>();
        Map<String, List<String>> beyondReach = new TreeMap<>();
        // A port or a name that passes to another workload does so once that can answer.
        Map<String, Services.Name> owners = new HashMap<>();
        served.forEach((name, service) -> service.claims()
                .filter(claim -> !taken.contains(claim))
                .forEach(claim -> owners.merge(
                        claim,
                        name,
                        BinaryOperator.minBy(Comparator.comparing(
                                        (Services.Name each) -> backendsOf(each).isEmpty())
                                .thenComparing(each -> !requireNonNull(served.get(each))
                                        .preferred
                                        .contains(claim))))));
        served.entrySet().forEach(entry -> {
            routes.add(route(
                    node,
                    entry.getKey(),
                    entry.getValue(),
                    claim -> entry.getKey().equals(owners.get(claim.toString()))));
            Optional.of(backendsOf(entry.getKey()).beyondReachOf(node))
                    .filter(nodes -> !nodes.isEmpty())
                    .ifPresent(nodes -> beyondReach.put(entry.getKey().workload(), nodes));
        });

        return new Table(routes, beyondReach);
    }

    private Routing.Route route(Node node, Services.Name name, Services.Service service, Predicate<Object> owned) {
        Backends behind = backendsOf(name);
        List<Routing.Backend> given = behind.givenTo(
                node,
                instance -> formerMode(instance, name.port())
                        .filter(mode -> mode != service.mode)
                        .orElse(null));
        List<String> hosts = service.hosts.stream().filter(owned).toList();
        boolean replacing = behind.successorIsComing() && given.stream().allMatch(backend -> backend.weight() == 0);
        return new Routing.Route(
                name.workload(),
                name.port(),
                service.mode,
                service.numbers.stream().filter(owned).toList(),
                service.localOnly,
                hosts,
                hosts.isEmpty() ? null : service.certificate,
                hosts.isEmpty() || service.certificate != null ? List.of() : peersOf(node, name),
                replacing ? holdForASuccessorOf(name.workload()) : HOLD,
                weights.isOnTrial(name.workload()) && service.mode != Front.Mode.TCP ? trial : null,
                given);
    }

    /** What an instance of the version in force speaks, if a new definition is on its way. */
    private Optional<Front.Mode> formerMode(Instance instance, String port) {
        return inForce.definitions().stream()
                .filter(definition ->
                        definition.workload().name().equals(instance.workload()) && instance.isOf(definition))
                .filter(definition -> diff.group(instance.workload())
                        .filter(group -> group.isOf(definition))
                        .isEmpty())
                .flatMap(definition ->
                        Stream.ofNullable(definition.workload().fronts().get(port)))
                .map(Front::proxy)
                .findFirst();
    }

    /** Requests come in while the old instance drains and stops, too. */
    private Duration holdForASuccessorOf(String workload) {
        Duration wanted = diff.group(workload)
                .map(group ->
                        group.workload().update().drain().plus(group.workload().stopTimeout()))
                .orElse(Duration.ZERO)
                .plus(TIME_TO_START);
        return Collections.min(List.of(wanted, LONGEST_HOLD));
    }

    private List<String> peersOf(Node node, Services.Name name) {
        return services.byNode().entrySet().stream()
                .filter(other -> !other.getKey().equals(node.id())
                        && Optional.ofNullable(other.getValue().get(name))
                                .filter(service -> !service.localOnly)
                                .isPresent())
                .map(other -> NodeAddress.of(fleet.find(other.getKey()).orElseThrow()))
                .filter(address -> !address.host().isEmpty() && address.isUsableFrom(node))
                .map(NodeAddress::host)
                .limit(MOST_PEERS)
                .toList();
    }

    private Backends backendsOf(Services.Name name) {
        return backends.computeIfAbsent(
                name,
                absent -> new Backends(live.getOrDefault(name.workload(), List.of()), name.port(), weights, fleet));
    }
}
