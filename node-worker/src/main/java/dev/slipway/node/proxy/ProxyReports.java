package dev.slipway.node.proxy;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.health.Endpoint;
import dev.slipway.node.report.Status;
import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import dev.slipway.proxy.api.ProxyState.Security;
import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.node.ProxyRoute;
import dev.slipway.schemas.node.Routing;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.ProxyReport;
import dev.slipway.schemas.status.RouteReport;
import dev.slipway.schemas.status.Tally;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts what the proxy says into the orchestrator's terms.
 *
 * @param state null if the proxy does not run, for the reason in {@code trouble}
 */
record ProxyReports(
        String node,
        String advertisedHost,
        OrderWriter.Written written,
        @Nullable ProxyState state,
        String trouble) {
    ProxyReport of(String environment, Routing table) {
        return new ProxyReport(
                table.getRevision(),
                table.getRoutes().stream().map(route -> of(environment, route)).toList(),
                draining(environment));
    }

    /** The generations that are in no route and still have requests. */
    List<Long> draining(String environment) {
        return state == null ? List.of() : state.draining().getOrDefault(environment, List.of());
    }

    /** Why one stable port is not open, if the proxy has been told to open it. */
    Optional<StepFailure> obstacleAt(String environment, int number) {
        return written.orders().routes().stream()
                .filter(route -> route.name().environment().equals(environment)
                        && route.ports().contains(number))
                .findFirst()
                .flatMap(route -> state == null
                        ? Optional.of(new StepFailure(ErrorCode.START_FAILED, notRunning()))
                        : stateOf(route.name())
                                .map(found -> found.closed().get(number))
                                .map(why -> new StepFailure(ErrorCode.PORT_IN_USE, notOpen(number, why))));
    }

    private RouteReport of(String environment, ProxyRoute route) {
        var name = new Orders.Name(environment, route.getWorkload(), route.getPort());
        RouteReport.Builder report =
                RouteReport.newBuilder().setWorkload(route.getWorkload()).setPort(route.getPort());
        ProxyState.RouteState found = stateOf(name).orElse(null);
        if (found == null) {
            return report.setError(failure(ErrorCode.START_FAILED, notRunning()))
                    .build();
        }
        Orders.Listening at = written.orders().listening();
        report.setAddress(route.getNumbers().stream()
                        .filter(number -> !found.closed().containsKey(number))
                        .map(number -> new Endpoint(advertisedHost, number, false).address())
                        .findFirst()
                        .orElse(null))
                .setUrls(found.hosts().stream()
                        .flatMap(host -> urlOf(host, at, found).stream())
                        .toList())
                .setError(errorOf(route, name, found).orElse(null))
                .setMessage(found.hosts().stream()
                        .filter(host -> host.problem() != null && host.security() != Security.FAILED)
                        .map(ProxyReports::problemOf)
                        .findFirst()
                        .orElse(null))
                .setUnreachable(Stream.concat(found.unreachable().stream(), unresolved(name, route))
                        .toList());
        ProxyState.Trial trial = found.trial();
        if (trial != null) {
            report.setTrial(trial.id()).setCanary(tally(trial.canary())).setBaseline(tally(trial.baseline()));
        }
        return report.build();
    }

    private Stream<Long> unresolved(Orders.Name name, ProxyRoute route) {
        Set<Long> given = written.orders().routes().stream()
                .filter(ordered -> ordered.name().equals(name))
                .flatMap(ordered -> ordered.targets().stream())
                .map(Orders.Target::generation)
                .collect(Collectors.toSet());
        return route.getBackends().stream()
                .map(Backend::getGeneration)
                .filter(generation -> !given.contains(generation));
    }

    /** A deployment does not wait for an ACME server, so its refusal has a code that only degrades the environment. */
    private Optional<Failure> errorOf(ProxyRoute route, Orders.Name name, ProxyState.RouteState found) {
        return found.closed().entrySet().stream()
                .findFirst()
                .map(port -> failure(ErrorCode.PORT_IN_USE, notOpen(port.getKey(), port.getValue())))
                .or(() -> Optional.ofNullable(written.problems().get(name))
                        .map(problem -> failure(ErrorCode.START_FAILED, problem)))
                .or(() -> found.hosts().stream()
                        .filter(host -> host.security() == Security.FAILED)
                        .findFirst()
                        .map(host -> failure(
                                route.getCertificate() == null ? ErrorCode.UNHEALTHY : ErrorCode.START_FAILED,
                                problemOf(host))));
    }

    private static Optional<String> urlOf(ProxyState.HostState host, Orders.Listening at, ProxyState.RouteState route) {
        boolean plain = host.security() == Security.PLAIN;
        int port = plain ? at.httpPort() : at.httpsPort();
        return host.security() == Security.FAILED || route.closed().containsKey(port)
                ? Optional.empty()
                : Optional.of((plain ? "http://" : "https://")
                        + host.host()
                        + (port == (plain ? 80 : 443) ? "" : ":" + port));
    }

    private Optional<ProxyState.RouteState> stateOf(Orders.Name name) {
        return Stream.ofNullable(state)
                .flatMap(known -> known.routes().stream())
                .filter(route -> route.name().equals(name))
                .findFirst();
    }

    private String notRunning() {
        return "expected a proxy on node %s and found that %s".formatted(node, trouble);
    }

    private String notOpen(int port, String why) {
        return "expected port %d to be free for the proxy of node %s and found %s".formatted(port, node, why);
    }

    private static String problemOf(ProxyState.HostState host) {
        return Status.shorten(host.host() + " " + host.problem());
    }

    private static Failure failure(ErrorCode code, String message) {
        return Failure.newBuilder().setCode(code).setMessage(message).build();
    }

    private static Tally tally(ProxyState.Tally counted) {
        return new Tally(counted.requests(), counted.errors(), counted.latencies());
    }
}
