package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.plan.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The addresses that a workload's dependencies have to give. */
public final class Upstreams {

    /**
     * @param fixedPorts all that a guest can know of it
     * @param stopped whether someone has stopped it, which restarts no dependent
     */
    record Dependency(
            String name, List<Integer> fixedPorts, UpstreamOffers offers, boolean partlyGivenUp, boolean stopped) {

        Map<String, String> fixedAmong(Map<String, String> addresses) {
            Map<String, String> published = new HashMap<>(addresses);
            published.values().removeIf(address -> !fixedPorts.contains(portOf(address)));
            return published;
        }
    }

    private final Workload workload;
    private final List<Dependency> dependencies;
    private final @Nullable String awaited;

    Upstreams(Workload workload, List<Dependency> dependencies, @Nullable String awaited) {
        this.workload = workload;
        this.dependencies = dependencies;
        this.awaited = awaited;
    }

    static int portOf(String address) {
        return Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    /** A dependency that is not up yet. */
    public @Nullable String awaited() {
        return awaited;
    }

    /** Whether some replica of a dependency will not come up for now. */
    public boolean arePartlyGivenUp() {
        return dependencies.stream().anyMatch(Dependency::partlyGivenUp);
    }

    /** Whether no instance may start on this node now, since it can use none of the addresses that a dependency has. */
    public boolean lackAnAddressFor(String node) {
        return workload.isToldAddresses()
                && dependencies.stream()
                        .anyMatch(dependency -> !dependency.offers.isEmpty()
                                && dependency.offers.usableFrom(node).isEmpty());
    }

    /**
     * The addresses that an instance on this node gets, which are only such as the node can use. A guest that is told none
     * can know only published and stable ports, and its node opens the way to those.
     */
    Map<String, Map<String, String>> addressesFor(String node) {
        Map<String, Map<String, String>> upstreams = new HashMap<>();
        for (Dependency dependency : dependencies) {
            dependency
                    .offers
                    .usableFrom(node)
                    .map(dependency.offers::toldOf)
                    .ifPresent(offer -> upstreams.put(
                            dependency.name, workload.isToldAddresses() ? offer : dependency.fixedAmong(offer)));
            if (!workload.isToldAddresses() && dependency.offers.isEmpty()) {
                upstreams.put(dependency.name, Map.of());
            }
        }
        return upstreams;
    }

    /** The nodes that those are on. */
    Map<String, String> nodesFor(String node) {
        Map<String, String> nodes = new HashMap<>();
        dependencies.forEach(dependency ->
                dependency.offers.usableFrom(node).ifPresent(offer -> nodes.put(dependency.name, offer.placedNode())));
        return nodes;
    }

    /** Whether it is a guest that lacks an entry, which 0.1.0 did not give or its node could not use, and all are up. */
    boolean areIncompleteFor(Instance instance) {
        return !workload.isToldAddresses()
                && awaited == null
                && instance.isRunning()
                && !instance.run().upstreams().keySet().containsAll(workload.dependsOn());
    }

    /** While a dependency is on its way its address may yet stay the same, so there is nothing to hold against it. */
    boolean areKnownTo(Instance instance) {
        if (awaited != null || !instance.isRunning() || workload.isJob()) {
            return true;
        }
        return dependencies.stream().allMatch(dependency -> {
            if (!workload.isToldAddresses()) {
                Map<String, String> known = instance.run().upstreams().get(dependency.name);
                // One without an entry is about to be given it. None is rebooted because a dependency has moved.
                return known == null
                        || dependency.offers.isEmpty()
                        || portsOf(known).equals(portsOf(dependency.fixedAmong(dependency.offers.first())));
            }
            return dependency.stopped || dependency.offers.includeUpstreamOf(instance, dependency.name);
        });
    }

    private static Set<Integer> portsOf(Map<String, String> addresses) {
        return addresses.values().stream().map(Upstreams::portOf).collect(Collectors.toSet());
    }
}
