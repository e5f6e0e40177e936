package dev.slipway.cli.command;

import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Instance;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import dev.slipway.cli.watch.VolumeList;

/** Tells what is on a node that is about to be forgotten. */
final class NodeLosses {

    private NodeLosses() {}

    static void print(String id, boolean abandon, Gateway gateway, Terminal terminal) {
        Json node = gateway.get(Route.of("nodes", id));
        terminal.print(
                id + " is " + node.text("state") + ", and was last seen " + Units.ago(node.time("lastSeenAt")) + ".");
        Table table = new Table();
        for (Json environment : gateway.list(Route.of("environments"))) {
            String name = "  " + environment.text("name");
            Instance.allOf(environment).stream()
                    .filter(instance -> instance.node().equals(id))
                    .forEach(instance -> table.row(name, "instance " + instance.name(), "", ""));
            environment.list("volumes").stream()
                    .filter(volume -> volume.text("node").equals(id))
                    .forEach(volume -> table.row(
                            name,
                            "volume " + VolumeList.name(volume),
                            VolumeList.size(volume),
                            abandon ? "is given up" : "needs --abandon"));
        }
        table.print(terminal);
    }
}
