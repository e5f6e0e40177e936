package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.node.ProxyRoute;
import dev.slipway.schemas.node.Routing;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.ProxyReport;
import dev.slipway.schemas.status.RouteReport;
import dev.slipway.schemas.status.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A node's proxy. What it has sent to an instance is under way until it is given a turn to finish that. */
public final class SimulatedProxy {
    /** Its requests do not end. */
    public boolean busy;

    private final SimulatedNode node;
    private final World world;
    private final Set<Long> draining = new TreeSet<>();
    private final Map<Long, Instant> routedUntil = new HashMap<>();
    private final Map<List<Object>, long[]> counts = new HashMap<>();
    private Routing routing;

    SimulatedProxy(SimulatedNode node, World world) {
        this.node = node;
        this.world = world;
    }

    public List<ProxyRoute> routes() {
        return routing == null ? List.of() : routing.getRoutes();
    }

    /** Whether it sends to this generation, or still has requests there. */
    public boolean uses(long generation) {
        return draining.contains(generation) || routed().contains(generation);
    }

    /** Whether all its requests to this generation are at least so old. */
    boolean hasDrainedFor(long generation, Duration time) {
        return draining.contains(generation)
                && !world.cluster.now.isBefore(routedUntil.get(generation).plus(time));
    }

    /** Shares so many requests to each route by its weights. */
    public void serve(int requests) {
        for (ProxyRoute route : routes()) {
            int total =
                    route.getBackends().stream().mapToInt(Backend::getWeight).sum();
            for (int i = 0; i < requests && total > 0 && route.getTrial() != null; i++) {
                Backend backend = pick(route, world.random.nextInt(total));
                long[] count = countOf(route, backend.getOnTrial());
                count[0]++;
                count[1] += world.random.nextDouble() < world.errorRateOf(backend.getGeneration()) ? 1 : 0;
            }
        }
        if (routes().stream().anyMatch(route -> route.getTrial() != null)) {
            report();
        }
    }

    void follow(Routing next) {
        draining.addAll(routed());
        routed().forEach(generation -> routedUntil.put(generation, world.cluster.now));
        routing = next;
        draining.removeAll(routed());
        counts.keySet()
                .removeIf(key -> routes().stream()
                        .noneMatch(route ->
                                route.getTrial() != null && route.getTrial().startsWith((String) key.get(1))));
        report();
    }

    Optional<Runnable> move() {
        return busy || draining.isEmpty()
                ? Optional.empty()
                : Optional.of(() -> {
                    draining.clear();
                    report();
                });
    }

    void report() {
        if (routing != null) {
            node.report(new ProxyReport(
                    routing.getRevision(), routes().stream().map(this::reportOf).toList(), List.copyOf(draining)));
        }
    }

    private RouteReport reportOf(ProxyRoute route) {
        RouteReport.Builder report =
                RouteReport.newBuilder().setWorkload(route.getWorkload()).setPort(route.getPort());
        if (route.getNumbers().contains(node.foreignPort)) {
            report.setError(new Failure(ErrorCode.PORT_IN_USE, "simulated", null, null, null, null));
        } else {
            route.getNumbers().stream()
                    .findFirst()
                    .ifPresent(number -> report.setAddress(world.host(node.id) + ":" + number));
        }
        if (route.getTrial() != null) {
            report.setTrial(route.getTrial())
                    .setCanary(tally(countOf(route, true)))
                    .setBaseline(tally(countOf(route, false)));
        }
        return report.build();
    }

    private long[] countOf(ProxyRoute route, boolean onTrial) {
        return counts.computeIfAbsent(
                List.of(
                        route.getWorkload(),
                        onTrial ? route.getTrial() : route.getTrial().replaceFirst("\\d+$", ""),
                        onTrial),
                none -> new long[2]);
    }

    private static Tally tally(long[] count) {
        return new Tally(count[0], count[1], List.of(count[0] - count[1]));
    }

    private static Backend pick(ProxyRoute route, int lot) {
        int left = lot;
        for (Backend backend : route.getBackends()) {
            left -= backend.getWeight();
            if (left < 0) {
                return backend;
            }
        }
        throw new AssertionError("the lot is within the weights");
    }

    private List<Long> routed() {
        return routes().stream()
                .flatMap(route -> route.getBackends().stream())
                .map(Backend::getGeneration)
                .toList();
    }
}
