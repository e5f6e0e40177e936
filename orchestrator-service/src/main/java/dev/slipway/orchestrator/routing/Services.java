package dev.slipway.orchestrator.routing;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Proxy;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Front;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.schemas.plan.StableAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which ports are served on which nodes: where the workload has an instance, where its plan says, and, for that node
 * alone, where a dependent is. While a deployment runs, both its plan and the version in force count.
 */
final class Services {
    record Name(String workload, String port) {}

    /** One port on one node. */
    static final class Service {
        final Set<Integer> numbers = new TreeSet<>();
        final Set<String> hosts = new TreeSet<>();
        Front.Mode mode = Front.Mode.TCP;

        @Nullable
        String certificate;

        boolean localOnly = true;

        /** Those of its numbers and names that it has in the plan that has the say. */
        final Set<String> preferred = new HashSet<>();

        Stream<String> claims() {
            return Stream.concat(numbers.stream().map(String::valueOf), hosts.stream());
        }
    }

    private final Map<String, List<Instance>> instances;
    private final Fleet fleet;
    private final Map<Name, Front.Mode> modes = new HashMap<>();
    private final Map<List<String>, String> nodesByAddress = new HashMap<>();
    private final Map<String, Map<Name, Service>> byNode = new TreeMap<>();

    /**
     * @param instances by workload, those that are on a node or on their way off it
     * @param pastCheckpoints until then the version in force has the say on names and certificates
     */
    Services(
            List<Workload> aimedAt,
            List<Workload> inForce,
            Map<String, List<Instance>> instances,
            List<Instance> runs,
            List<Proxy> proxies,
            boolean pastCheckpoints,
            Fleet fleet) {
        this.instances = instances;
        this.fleet = fleet;
        proxies.stream().filter(proxy -> !fleet.isTimedOut(proxy.node())).forEach(proxy -> proxyFor(proxy.node()));
        inForce.forEach(workload -> offer(workload, false, !pastCheckpoints));
        aimedAt.forEach(workload -> offer(workload, true, pastCheckpoints));
        Map<String, Workload> planned = Plan.of(aimedAt).byName();
        Stream.concat(instances.values().stream().flatMap(List::stream), runs.stream())
                .forEach(instance -> serveDependent(instance, planned));
    }

    Map<String, Map<Name, Service>> byNode() {
        return byNode;
    }

    /** The ports that instances have taken for themselves, as before a plan's {@code published} becomes {@code stable}. */
    Map<String, Set<Integer>> published() {
        Map<String, Set<Integer>> published = new HashMap<>();
        instances.values().stream()
                .flatMap(List::stream)
                .filter(Instance::occupiesNode)
                .forEach(instance -> proxyFor(instance.placedNode())
                        .ifPresent(node -> published
                                .computeIfAbsent(node, none -> new HashSet<>())
                                .addAll(instance.spec().publishedPorts())));
        return published;
    }

    private void offer(Workload workload, boolean aimedAt, boolean preferred) {
        List<String> running = instances.getOrDefault(workload.name(), List.of()).stream()
                .map(Instance::placedNode)
                .toList();
        workload.fronts().forEach((port, front) -> {
            var name = new Name(workload.name(), port);
            modes.put(name, front.proxy());
            if (aimedAt || !running.isEmpty()) {
                Stream.concat(running.stream(), front.servedOn().stream())
                        .forEach(node -> on(node, name, service -> {
                            Optional.ofNullable(front.stable()).ifPresent(service.numbers::add);
                            boolean named = !service.hosts.isEmpty();
                            service.hosts.addAll(front.hosts());
                            service.mode = front.proxy() == Front.Mode.TCP && !service.hosts.isEmpty()
                                    ? service.mode
                                    : front.proxy();
                            if (!front.hosts().isEmpty() && (preferred || !named)) {
                                service.certificate = front.certificate();
                            }
                            service.localOnly = false;
                            if (preferred) {
                                service.preferred.addAll(front.claims().toList());
                            }
                        }));
            }
        });
    }

    /** One that runs goes on using the numbers that it was given, whatever the plan says by now. */
    private void serveDependent(Instance instance, Map<String, Workload> planned) {
        if (instance.run().ran()) {
            instance.run()
                    .upstreams()
                    .forEach((workload, addresses) ->
                            addresses.forEach((port, address) -> StableAddress.numberIn(address)
                                    .ifPresent(number -> serveLocally(instance, new Name(workload, port), number))));
        } else {
            Stream.ofNullable(planned.get(instance.workload()))
                    .flatMap(workload -> workload.dependsOn().stream())
                    .map(planned::get)
                    .forEach(dependency -> dependency
                            .stablePorts()
                            .forEach((port, number) ->
                                    serveLocally(instance, new Name(dependency.name(), port), number)));
        }
    }

    private void serveLocally(Instance dependent, Name name, int number) {
        on(dependent.placedNode(), name, service -> {
            service.numbers.add(number);
            service.mode = service.localOnly ? modes.getOrDefault(name, Front.Mode.TCP) : service.mode;
        });
    }

    private void on(String node, Name name, Consumer<Service> change) {
        proxyFor(node)
                .ifPresent(proxy -> change.accept(byNode.computeIfAbsent(
                                proxy,
                                none -> new TreeMap<>(
                                        Comparator.comparing(Name::workload).thenComparing(Name::port)))
                        .computeIfAbsent(name, none -> new Service())));
    }

    /** Workers with one address on one machine can have a port only once, so the first of them serves for all. */
    private Optional<String> proxyFor(String node) {
        return fleet.find(node)
                .map(facts -> facts.whereabouts() == null
                        ? node
                        : nodesByAddress.computeIfAbsent(
                                List.of(
                                        facts.whereabouts().machine(),
                                        facts.whereabouts().host()),
                                absent -> node));
    }
}
