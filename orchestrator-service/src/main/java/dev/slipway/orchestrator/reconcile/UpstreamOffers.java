package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.NetworkZone;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.schemas.plan.ExposedPorts;
import dev.slipway.schemas.plan.StableAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The addresses of some of one workload's instances, as its dependents are given them. */
final class UpstreamOffers {

    private final Fleet fleet;
    private final Map<String, Integer> stablePorts;

    /** In the given order, with those on lost nodes last. */
    private final List<Instance> serving;

    private final Map<Map<String, String>, Set<String>> nodesByAddresses = new HashMap<>();
    private final Map<String, Instance> byNode = new HashMap<>();

    /** The first of {@link #serving} that each zone can use. Most passes start nothing, so it is filled when asked. */
    private final Map<NetworkZone, Integer> firstByZone = new HashMap<>();

    UpstreamOffers(Stream<Instance> instances, Map<String, Integer> stablePorts, Fleet fleet) {
        this.stablePorts = stablePorts;
        this.fleet = fleet;
        this.serving = instances
                .filter(instance ->
                        instance.isRunning() && !instance.addresses().isEmpty())
                .sorted(Comparator.comparing(instance -> fleet.isLost(instance.node())))
                .toList();
        for (Instance instance : serving) {
            nodesByAddresses
                    .computeIfAbsent(toldOf(instance), absent -> new HashSet<>())
                    .add(instance.placedNode());
            byNode.putIfAbsent(instance.placedNode(), instance);
        }
    }

    /** An exposed port is reached by name, so it is in no variable, and its moves restart nobody. */
    Map<String, String> toldOf(Instance instance) {
        Map<String, String> told = new HashMap<>(instance.addresses());
        told.keySet().removeIf(ExposedPorts::isOne);
        stablePorts.forEach((name, number) -> told.replace(name, StableAddress.of(number)));
        return told;
    }

    boolean isEmpty() {
        return serving.isEmpty();
    }

    Map<String, String> first() {
        return toldOf(serving.get(0));
    }

    /** The node's own replica, or the first that it can use. */
    Optional<Instance> usableFrom(String node) {
        if (byNode.containsKey(node)) {
            return Optional.of(byNode.get(node));
        }
        if (firstByZone.isEmpty()) {
            index();
        }
        return NetworkZone.around(factsOf(node)).stream()
                .map(firstByZone::get)
                .filter(Objects::nonNull)
                .min(Comparator.naturalOrder())
                .map(serving::get);
    }

    /**
     * Whether what a running dependent was given for this workload is still on offer. While it is on the same node, nobody
     * asks whether it is of use, since that is no reason for a restart. On another it may only be spelt the same, as a stable
     * address always is.
     */
    boolean includeUpstreamOf(Instance dependent, String workload) {
        Map<String, String> given = dependent.run().upstreams().get(workload);
        if (given == null || given.isEmpty()) {
            return isEmpty() || nodesByAddresses.containsKey(Map.of());
        }
        Set<String> nodes = nodesByAddresses.getOrDefault(given, Set.of());
        String origin = dependent.run().upstreamNodes().get(workload);
        Map<String, String> direct = new HashMap<>(given);
        direct.values().removeIf(StableAddress::isOne);
        if (origin == null || nodes.isEmpty() || nodes.contains(origin)) {
            return !nodes.isEmpty();
        } else if (direct.isEmpty()) {
            return usableFrom(dependent.placedNode()).isPresent();
        }
        Node client = factsOf(dependent.placedNode());
        return nodes.stream()
                .anyMatch(node -> NodeAddress.ofInstance(factsOf(node), direct).isUsableFrom(client));
    }

    private void index() {
        for (int i = 0; i < serving.size(); i++) {
            Instance instance = serving.get(i);
            for (NetworkZone zone : NodeAddress.ofInstance(factsOf(instance.placedNode()), instance.addresses())
                    .zones()) {
                firstByZone.putIfAbsent(zone, i);
            }
        }
    }

    private Node factsOf(String node) {
        return fleet.find(node).orElseThrow();
    }
}
