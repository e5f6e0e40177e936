package dev.slipway.cli.command;

import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells how many of an environment's nodes have its version, and why the others do not. */
final class NodesBehind {

    private static final Set<String> AWAY = Set.of("LOST", "UNKNOWN");

    private final List<Json> behind;
    private final long nodes;
    private final long version;

    NodesBehind(Json environment) {
        behind = environment.list("behind");
        version = environment.number("version");
        nodes = Stream.concat(environment.list("instances").stream(), behind.stream())
                .filter(row -> row.has("node"))
                .map(row -> row.text("node"))
                .distinct()
                .count();
    }

    /** Such as "47 of 50 nodes on version 12". Empty where there is no fleet to speak of. */
    String summary() {
        return version == 0 || (nodes < 2 && behind.isEmpty()) ? "" : share() + " on version " + version;
    }

    /** Such as "12 (47 of 50 nodes)", or the number alone if no node is behind. */
    String versionInBrief() {
        return version + (behind.isEmpty() ? "" : " (" + share() + ")");
    }

    void print(Gateway gateway, Terminal terminal) {
        if (behind.isEmpty()) {
            return;
        }
        Set<String> away = behind.stream().allMatch(node -> node.has("error")) ? Set.of() : nodesAway(gateway);
        Table table = new Table("BEHIND", "WHY");
        behind.forEach(node -> table.row(node.text("node"), reason(node, away)));
        terminal.print(Line.EMPTY);
        table.print(terminal);
    }

    private String share() {
        return (nodes - behind.size()) + " of " + Units.count(nodes, "node");
    }

    private static Set<String> nodesAway(Gateway gateway) {
        return gateway.list(Route.of("nodes")).stream()
                .filter(node -> AWAY.contains(node.text("state")))
                .map(node -> node.text("id"))
                .collect(Collectors.toSet());
    }

    private static Line reason(Json node, Set<String> away) {
        if (!node.has("error")) {
            return away.contains(node.text("node")) ? Line.of(Style.WARNING, "away") : Line.of("updating");
        }
        Json error = node.get("error");
        return Line.of(Style.BAD, error.text("code"))
                .add(error.has("workload") ? "  " + error.text("workload") + ": " : "  ")
                .add(error.text("message"));
    }
}
