package dev.slipway.orchestrator.routing;

import dev.slipway.orchestrator.environment.Assignment;
import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Proxy;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.environment.Routing;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.InstanceDiff;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.reconcile.Timeouts;
import dev.slipway.orchestrator.state.Key;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.schemas.topic.AssignmentKey;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The only writer of an environment's proxies. Each is told all its routes at once, and asked until it confirms them. */
public record Proxies(EnvironmentScope scope, Fleet fleet) {
    /** Tells those whose routes have changed. The diff is against what the environment is on its way to. */
    public void update(InstanceDiff diff, Target inForce) {
        Environment environment = scope.environment();
        if (environment.proxies().isEmpty()
                && diff.groups().stream()
                        .allMatch(group -> group.workload().fronts().isEmpty())) {
            return;
        }
        var tables = new RouteTables(
                diff, inForce, scope.running().map(RouteConditions::trialOf).orElse(null), environment, fleet);
        Map<String, Proxy> proxies = new TreeMap<>();
        tables.nodes().forEach(node -> proxies.put(node, Proxy.untold(node)));
        environment.proxies().forEach(proxy -> proxies.put(proxy.node(), proxy));
        proxies.values()
                .forEach(proxy -> update(
                        proxy, fleet.find(proxy.node()).map(tables::of).orElse(RouteTables.Table.EMPTY), environment));
    }

    /** Returns whether it says anything new. */
    public boolean take(Report report) {
        Proxy before = scope.work().get(keyOf(report.sender().node())).orElse(null);
        if (before == null) {
            return false;
        }
        Proxy after = before.having(report, scope.now());
        save(after);
        return !after.said().equals(before.said()) || after.unanswered() != before.unanswered();
    }

    /** Repeats what has not been confirmed. As {@link Timeouts#check}, it runs once all earlier input has been read. */
    public void askAgain(Instant due) {
        for (Proxy proxy : scope.environment().proxies()) {
            if (!Timeouts.nextQuestion(proxy, fleet).isAfter(scope.now())) {
                boolean counts = !Timeouts.isLate(due, scope.now()) && !fleet.isUnheard(proxy.node());
                send(proxy.asked(scope.now(), proxy.unanswered() + (counts ? 1 : 0)));
            }
        }
    }

    public void removeAll() {
        scope.environment().proxies().forEach(this::remove);
    }

    private void update(Proxy proxy, RouteTables.Table table, Environment environment) {
        Routing told = proxy.routing();
        Map<String, Long> secrets = environment.secretVersions(table.routes().stream()
                .flatMap(route -> Stream.ofNullable(route.certificate()))
                .collect(Collectors.toSet()));
        boolean same = table.routes().equals(told.routes()) && secrets.equals(told.secretVersions());
        // A node that was away has all its time anew.
        Proxy next = (fleet.isLost(proxy.node()) ? proxy.asked(proxy.contactAt(), 0) : proxy)
                .withBeyondReach(table.beyondReach());
        if (table.routes().isEmpty()
                && ((same && proxy.isConfirmed() && !usesAny(proxy, environment))
                        || Timeouts.isOutOfReach(proxy, fleet))) {
            remove(proxy);
        } else if (same) {
            save(next);
        } else {
            // By the clock, so that a proxy which is told anew after a pause or a restore is not taken to have
            // confirmed.
            send(next.told(
                    new Routing(Math.max(told.revision() + 1, scope.now().toEpochMilli()), table.routes(), secrets),
                    scope.now()));
        }
    }

    private static boolean usesAny(Proxy proxy, Environment environment) {
        return environment.instances().stream()
                .anyMatch(instance -> instance.isRunning() && proxy.using().contains(instance.generation()));
    }

    private void send(Proxy proxy) {
        save(proxy);
        assign(
                proxy.node(),
                new Assignment(
                        proxy.node(),
                        scope.name(),
                        AssignmentKey.ROUTES,
                        0,
                        List.of(),
                        List.of(),
                        List.of(),
                        proxy.routing()));
    }

    private void remove(Proxy proxy) {
        scope.work().delete(keyOf(proxy.node()));
        assign(proxy.node(), null);
    }

    private void assign(String node, @Nullable Assignment assignment) {
        scope.work().send(Message.Kind.ASSIGNMENT, node, scope.name() + "/" + AssignmentKey.ROUTES + "/0", assignment);
    }

    private void save(Proxy proxy) {
        scope.work().put(keyOf(proxy.node()), proxy);
    }

    private Key<Proxy> keyOf(String node) {
        return Tables.PROXIES.key(scope.name(), node);
    }
}
