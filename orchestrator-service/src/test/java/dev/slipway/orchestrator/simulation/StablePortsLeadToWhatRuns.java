package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.node.ProxyRoute;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.StableAddress;
import dev.slipway.schemas.plan.Workload;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** At rest, each node that runs a workload or a dependent of it serves its stable port, and no proxy has a route to nowhere. */
final class StablePortsLeadToWhatRuns extends Invariant {
    @Override
    void atRest(World world) {
        Map<String, Workload> workloads = Workloads.byName(world.observed.current());
        Set<Long> running = new HashSet<>();
        for (SimulatedNode node : world.nodes.values()) {
            for (SimulatedNode.Work work : node.processes()) {
                running.add(work.number);
                Workload workload = workloads.get(work.key.workload());
                Integer stable = workload == null ? null : Workloads.stablePort(workload);
                if (stable != null && work.addresses.containsKey("http")) {
                    require(
                            routesAt(node, world)
                                    .anyMatch(route -> route.getWorkload().equals(workload.getName())
                                            && route.getNumbers().contains(stable)
                                            && (route.getBackends().stream()
                                                            .anyMatch(backend -> backend.getGeneration() == work.number)
                                                    || world.isScattered())),
                            () -> "port " + stable + " of " + node.id + " does not lead to generation " + work.number
                                    + ": " + node.proxy.routes());
                }
                work.generation
                        .getUpstreams()
                        .forEach((dependency, addresses) -> addresses
                                .values()
                                .forEach(address -> StableAddress.numberIn(address)
                                        .ifPresent(number -> require(
                                                routesAt(node, world)
                                                        .anyMatch(route -> route.getNumbers()
                                                                .contains(number)),
                                                () -> "nothing on " + node.id + " serves port " + number
                                                        + " to generation " + work.number))));
            }
        }
        for (SimulatedNode node : world.nodes.values()) {
            for (ProxyRoute route : node.proxy.routes()) {
                require(
                        route.getTrial() == null
                                && route.getBackends().stream()
                                        .map(Backend::getGeneration)
                                        .allMatch(running::contains)
                                && (route.getLocalOnly() || workloads.containsKey(route.getWorkload())),
                        () -> "the proxy of " + node.id + " still has " + route);
            }
        }
    }

    /** Workers with one address on one machine share a proxy. */
    private static Stream<ProxyRoute> routesAt(SimulatedNode node, World world) {
        Whereabouts here = world.cluster.whereabouts.get(node.id);
        return world.nodes.values().stream()
                .filter(other -> {
                    Whereabouts there = world.cluster.whereabouts.get(other.id);
                    return other == node
                            || (here != null
                                    && there != null
                                    && here.getMachine().equals(there.getMachine())
                                    && here.getHost().equals(there.getHost()));
                })
                .flatMap(other -> other.proxy.routes().stream());
    }
}
