package dev.slipway.orchestrator.routing;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Phase;
import dev.slipway.orchestrator.environment.Routing;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.NetworkZone;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.plan.Front;
import dev.slipway.orchestrator.reconcile.Weights;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The instances behind one port of one workload, and which of them each proxy is given. */
final class Backends {
    /** For each version and zone. With more, a proxy gets the next ones by node name, so a change concerns few proxies. */
    private static final int MOST = 64;

    static final int MOST_NODES_NAMED = 10;

    private record Shelf(NetworkZone zone, boolean onTrial) {}

    private final String port;
    private final Weights weights;
    private final Fleet fleet;
    private final Map<Shelf, NavigableMap<String, Instance>> shelves = new HashMap<>();
    private final Map<String, List<NetworkZone>> secluded = new TreeMap<>();
    private final boolean successorIsComing;

    /** A node that has fallen silent may well go on answering, so its instances stay, and each proxy finds out for itself. */
    Backends(List<Instance> instances, String port, Weights weights, Fleet fleet) {
        this.port = port;
        this.weights = weights;
        this.fleet = fleet;
        successorIsComing = instances.stream().anyMatch(instance -> instance.isLive() && !instance.isUp());
        instances.stream()
                .filter(instance -> instance.is(Phase.RUN)
                        && instance.isUp()
                        && instance.addresses().containsKey(port)
                        && !weights.isHidden(instance))
                .forEach(this::shelve);
    }

    /** @param otherMode null for an instance that speaks what its route says */
    List<Routing.Backend> givenTo(Node proxy, Function<Instance, Front.@Nullable Mode> otherMode) {
        List<Instance> usable = NetworkZone.around(proxy).stream()
                .flatMap(zone -> Stream.of(new Shelf(zone, false), new Shelf(zone, true)))
                .flatMap(shelf -> Stream.ofNullable(shelves.get(shelf)))
                .flatMap(shelf -> Stream.concat(
                                shelf.tailMap(proxy.id() + "/").values().stream(),
                                shelf.headMap(proxy.id() + "/").values().stream())
                        .limit(MOST))
                .collect(Collectors.toMap(Instance::generation, instance -> instance, (one, same) -> one, TreeMap::new))
                .values()
                .stream()
                .toList();
        ToIntFunction<Instance> weight =
                weights.among(usable.stream().filter(this::isFit).toList());
        return usable.stream()
                .map(instance -> new Routing.Backend(
                        instance.generation(),
                        requireNonNull(instance.addresses().get(port)),
                        isFit(instance) ? weight.applyAsInt(instance) : 0,
                        weights.isOnTrial(instance),
                        otherMode.apply(instance)))
                .toList();
    }

    List<String> beyondReachOf(Node proxy) {
        return secluded.entrySet().stream()
                .filter(node -> !NetworkZone.isInAny(proxy, node.getValue()))
                .map(Map.Entry::getKey)
                .limit(MOST_NODES_NAMED)
                .toList();
    }

    boolean isEmpty() {
        return shelves.isEmpty();
    }

    /** Whether it is worth a request's while to wait. */
    boolean successorIsComing() {
        return successorIsComing;
    }

    private boolean isFit(Instance instance) {
        return instance.isHealthy() && !fleet.isTimedOut(instance.node());
    }

    private void shelve(Instance instance) {
        fleet.find(instance.node()).ifPresent(node -> {
            List<NetworkZone> zones =
                    NodeAddress.ofInstance(node, instance.addresses()).zones();
            zones.forEach(zone -> shelves.computeIfAbsent(
                            new Shelf(zone, weights.isOnTrial(instance)), absent -> new TreeMap<>())
                    .put(node.id() + "/" + instance.generation(), instance));
            if (!zones.contains(NetworkZone.EVERYWHERE)) {
                secluded.put(node.id(), zones);
            }
        });
    }
}
