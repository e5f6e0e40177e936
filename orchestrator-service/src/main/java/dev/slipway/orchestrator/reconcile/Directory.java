package dev.slipway.orchestrator.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.environment.Briefing;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.NetworkZone;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.plan.Port;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.schemas.plan.ExposedPorts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Where one workload's name leads. */
final class Directory {

    private static final int MOST_REPLICAS = 16;

    private record Dialled(int port, Port.Protocol protocol) {}

    private final Function<Instance, Optional<Workload>> definitions;
    private final Fleet fleet;
    private final Map<NetworkZone, List<Instance>> byZone = new HashMap<>();
    private final Map<String, List<Instance>> onEveryNode = new HashMap<>();
    private final Map<String, List<Briefing.Route>> routesByNode = new HashMap<>();

    /** Those that serve are taken, or else any that have a port, since two may need each other to become healthy. */
    Directory(Stream<Instance> instances, Function<Instance, Optional<Workload>> definitions, Fleet fleet) {
        this.definitions = definitions;
        this.fleet = fleet;
        instances
                .filter(instance ->
                        instance.isRunning() && !instance.addresses().isEmpty())
                .forEach(this::add);
    }

    boolean isEmpty() {
        return byZone.isEmpty();
    }

    List<Briefing.Route> routesFrom(String node) {
        return routesByNode.computeIfAbsent(node, absent -> {
            Map<Dialled, List<String>> addresses =
                    new TreeMap<>(Comparator.comparingInt(Dialled::port).thenComparing(Dialled::protocol));
            for (Instance instance : usableFrom(node)) {
                instance.addresses()
                        .forEach((name, address) -> dialled(instance, name, address)
                                .ifPresent(port -> addresses
                                        .computeIfAbsent(port, none -> new ArrayList<>())
                                        .add(address)));
            }
            return addresses.entrySet().stream()
                    .map(route -> new Briefing.Route(
                            route.getKey().port,
                            route.getKey().protocol,
                            route.getValue().stream().sorted().toList()))
                    .toList();
        });
    }

    private void add(Instance instance) {
        fleet.find(instance.node())
                .ifPresent(node -> NodeAddress.ofInstance(node, instance.addresses())
                        .zones()
                        .forEach(zone -> offer(byZone, zone, instance)));
        if (definitions.apply(instance).filter(Workload::everyNode).isPresent()) {
            offer(onEveryNode, instance.placedNode(), instance);
        }
    }

    /** Keeps only the fittest, and few of them. */
    private <K> void offer(Map<K, List<Instance>> offers, K key, Instance instance) {
        List<Instance> fittest = offers.computeIfAbsent(key, absent -> new ArrayList<>());
        fittest.removeIf(other -> unfitness(other) > unfitness(instance));
        if (fittest.size() < MOST_REPLICAS && (fittest.isEmpty() || unfitness(fittest.get(0)) == unfitness(instance))) {
            fittest.add(instance);
        }
    }

    private List<Instance> usableFrom(String node) {
        List<Instance> own = onEveryNode.getOrDefault(node, List.of());
        if (own.stream().anyMatch(instance -> unfitness(instance) == 0)) {
            return own;
        }
        List<Instance> usable = fleet.find(node).stream()
                .flatMap(facts -> NetworkZone.around(facts).stream())
                .flatMap(zone -> byZone.getOrDefault(zone, List.of()).stream())
                .distinct()
                .toList();
        int best = usable.stream().mapToInt(this::unfitness).min().orElse(0);
        return usable.stream()
                .filter(instance -> unfitness(instance) == best)
                .limit(MOST_REPLICAS)
                .toList();
    }

    private int unfitness(Instance instance) {
        return (instance.isHealthy() ? 0 : 4)
                + (fleet.isLost(instance.node()) ? 2 : 0)
                + (instance.is(Phase.RUN) ? 0 : 1);
    }

    /** The number that the neighbour itself listens on. */
    private Optional<Dialled> dialled(Instance instance, String name, String address) {
        if (ExposedPorts.isOne(name)) {
            return ExposedPorts.numberOf(name)
                    .map(number -> new Dialled(number, name.endsWith("/udp") ? Port.Protocol.UDP : Port.Protocol.TCP));
        }
        return definitions
                .apply(instance)
                .map(workload -> workload.ports().get(name))
                .map(port ->
                        new Dialled(requireNonNullElse(port.target(), Upstreams.portOf(address)), port.protocol()));
    }
}
