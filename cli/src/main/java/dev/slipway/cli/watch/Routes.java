package dev.slipway.cli.watch;

import dev.slipway.cli.api.Instance;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An environment's stable addresses and names. */
public final class Routes {
    private static final int MOST = 20;

    private Routes() {}

    /** Each as "WORKLOAD PORT". The instances' own addresses for these are of little interest. */
    static Set<String> served(List<Json> routes) {
        return routes.stream()
                .filter(route -> !route.flag("localOnly"))
                .map(route -> route.text("workload") + " " + route.text("port"))
                .collect(Collectors.toSet());
    }

    /** Each address once, however many nodes serve it. */
    static void addAddresses(List<Json> routes, Table table) {
        routes.stream()
                .filter(route -> !route.flag("localOnly"))
                .flatMap(route -> links(route).map(link -> List.of(route.text("workload"), link)))
                .distinct()
                .limit(MOST)
                .forEach(row -> table.row("  " + row.get(0), Line.of(Style.BOLD, row.get(1))));
    }

    static void printNotes(List<Json> routes, Terminal terminal) {
        routes.stream()
                .flatMap(Routes::notes)
                .distinct()
                .limit(MOST)
                .forEach(note -> terminal.print(Line.of(Style.WARNING, note)));
    }

    public static void print(List<Json> routes, Terminal terminal) {
        if (routes.isEmpty()) {
            return;
        }
        Table table = new Table("ROUTE", "NODE", "ADDRESS");
        routes.forEach(route -> table.row(
                route.text("workload") + " " + route.text("port"),
                route.text("node"),
                Line.of(links(route).collect(Collectors.joining(", ")))
                        .add(Style.DIM, route.flag("localOnly") ? " (for this node's dependents)" : "")
                        .add(
                                Style.BAD,
                                route.has("error") ? " (" + route.get("error").text("code") + ")" : "")));
        terminal.print(Line.EMPTY);
        table.print(terminal);
        printNotes(routes, terminal);
    }

    private static Stream<String> links(Json route) {
        Stream<String> stable = route.has("address")
                ? Stream.of(Instance.link(route.text("port"), route.text("address")))
                : Stream.empty();
        return Stream.concat(route.texts("urls").stream(), stable);
    }

    private static Stream<String> notes(Json route) {
        List<String> unreachable = route.texts("unreachableNodes");
        return Stream.of(
                        route.get("error").text("message"),
                        route.text("message"),
                        unreachable.isEmpty()
                                ? ""
                                : "the proxy on %s cannot reach the instances on %s, and sends them nothing"
                                        .formatted(route.text("node"), String.join(", ", unreachable)))
                .filter(note -> !note.isEmpty())
                .map(note -> route.text("workload") + ": " + note);
    }
}
