package dev.slipway.orchestrator.routing;

import dev.slipway.orchestrator.environment.Deployment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.Proxy;
import dev.slipway.orchestrator.environment.ProxyReport;
import dev.slipway.orchestrator.environment.Routing;
import dev.slipway.orchestrator.environment.Tally;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.status.ErrorCode;
import dev.slipway.orchestrator.status.Failure;
import dev.slipway.orchestrator.status.RouteStatus;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the proxies' answers mean, to users and to a deployment. */
public record RouteConditions(Environment environment, Fleet fleet) {
    private static final int MOST_ROWS = 2000;

    /** So that they fit in a record, whatever the names in them. */
    private static final int MOST_CHARACTERS = 512 << 10;

    private static final int LONGEST_MESSAGE = 300;

    /** Sorted. */
    public List<RouteStatus> rows() {
        Map<Long, String> nodes = new HashMap<>();
        environment.instances().stream()
                .filter(Instance::isRunning)
                .forEach(instance -> nodes.put(instance.generation(), instance.placedNode()));
        var characters = new AtomicLong();
        return environment.proxies().stream()
                .flatMap(proxy -> proxy.routing().routes().stream().map(route -> row(proxy, route, nodes)))
                .sorted(Comparator.comparing(RouteStatus::workload)
                        .thenComparing(RouteStatus::port)
                        .thenComparing(RouteStatus::node))
                .limit(MOST_ROWS)
                .takeWhile(row -> characters.addAndGet(row.toString().length()) <= MOST_CHARACTERS)
                .toList();
    }

    /** Whether every proxy that can answer has confirmed its routes. */
    public boolean areConfirmed() {
        return environment.proxies().stream()
                .allMatch(proxy -> proxy.isConfirmed() || Timeouts.isOutOfReach(proxy, fleet));
    }

    /** Why a deployment cannot have an address that it introduces. Trouble with one that was there before does not fail it. */
    public Optional<Failure> obstacle(InstanceDiff diff, Target inForce) {
        Set<List<Object>> known = inForce.definitions().stream()
                .flatMap(definition -> frontsOf(definition.workload()))
                .collect(Collectors.toSet());
        Set<List<Object>> introduced = diff.groups().stream()
                .flatMap(group -> frontsOf(group.workload()))
                .filter(front -> !known.contains(front))
                .map(front -> front.subList(0, 2))
                .collect(Collectors.toSet());
        return environment.proxies().stream()
                .filter(proxy -> !fleet.isLost(proxy.node()) && (proxy.isConfirmed() || Timeouts.isUnanswered(proxy)))
                .flatMap(proxy -> proxy.routing().routes().stream()
                        .filter(route -> introduced.contains(List.<Object>of(route.workload(), route.port())))
                        .flatMap(route -> errorOf(proxy, route).stream()))
                // An ACME server may take hours, as when the name has only just been pointed here.
                .filter(error -> error.code() != ErrorCode.UNHEALTHY)
                .findFirst();
    }

    /** Each checkpoint needs evidence of its own for the new version. The old one may have no traffic left by then. */
    public Judge judgeOf(String workload, Deployment deployment) {
        return new Judge(
                tally(workload, trialOf(deployment)::equals, ProxyReport.Route::canary),
                tally(workload, trial -> trial.startsWith(deployment.id() + "/"), ProxyReport.Route::baseline));
    }

    static String trialOf(Deployment deployment) {
        return deployment.id() + "/" + (deployment.status().passage().checkpointsPassed() + 1);
    }

    private Tally tally(String workload, Predicate<String> counts, Function<ProxyReport.Route, Tally> side) {
        return environment.proxies().stream()
                .flatMap(proxy -> proxy.said().stream())
                .flatMap(said -> said.routes().stream())
                .filter(route ->
                        route.workload().equals(workload) && route.trial() != null && counts.test(route.trial()))
                .map(side)
                .reduce(Tally.NONE, Tally::plus);
    }

    private static Stream<List<Object>> frontsOf(Workload workload) {
        return workload.fronts().entrySet().stream()
                .map(front -> List.of(workload.name(), front.getKey(), front.getValue()));
    }

    private RouteStatus row(Proxy proxy, Routing.Route route, Map<Long, String> nodes) {
        Optional<ProxyReport.Route> said = proxy.saidOf(route);
        List<String> unreachable = Stream.concat(
                        proxy.beyondReach().getOrDefault(route.workload(), List.of()).stream(),
                        said.stream()
                                .flatMap(report -> report.unreachable().stream())
                                .flatMap(generation -> Stream.ofNullable(nodes.get(generation)))
                                .filter(node -> !node.equals(proxy.node())))
                .distinct()
                .sorted()
                .limit(Backends.MOST_NODES_NAMED)
                .toList();
        String message = fleet.isLost(proxy.node())
                ? "node " + proxy.node() + " is lost"
                : said.isEmpty()
                        ? "waiting for node " + proxy.node() + " to answer"
                        : said.get().message();
        return new RouteStatus(
                route.workload(),
                route.port(),
                proxy.node(),
                said.map(ProxyReport.Route::address).orElse(null),
                said.map(ProxyReport.Route::urls).orElse(List.of()),
                route.localOnly(),
                unreachable,
                errorOf(proxy, route).orElse(null),
                message == null ? null : Wording.shorten(message, LONGEST_MESSAGE));
    }

    private static Optional<Failure> errorOf(Proxy proxy, Routing.Route route) {
        Optional<Failure> cause = Timeouts.isUnanswered(proxy)
                ? Optional.of(Failure.of(
                        ErrorCode.STALLED,
                        "Node " + proxy.node()
                                + " sends heartbeats, but has not confirmed its routes for a minute. A worker of 0.1.0 has no proxy.",
                        null))
                : proxy.saidOf(route).map(ProxyReport.Route::error);
        return cause.map(error -> new Failure(
                error.code(),
                Wording.shorten(error.message(), LONGEST_MESSAGE),
                route.workload(),
                null,
                proxy.node(),
                null));
    }
}
