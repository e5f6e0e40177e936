package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.util.Comparator;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
        name = "top",
        customSynopsis = "slipway top [OPTIONS] [ENV]",
        description = "Show each instance's CPU and memory, and each node's disk.")
final class TopCommand extends EnvironmentCommand {
    TopCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        return context.show(
                gateway()
                        .get(Route.of("usage")
                                .with(
                                        "environment",
                                        operands(1).stream().findFirst().orElse(null))),
                this::print);
    }

    private void print(Json usage) {
        Table instances = new Table("ENVIRONMENT", "INSTANCE", "NODE", "CPU", "MEMORY");
        usage.list("instances").stream()
                .sorted(Comparator.comparingDouble(each -> -each.decimal("cpu")))
                .forEach(each -> instances.row(
                        each.text("environment"),
                        each.text("workload") + "/" + each.number("replica"),
                        each.text("node"),
                        String.format(Locale.ROOT, "%.0f%%", 100 * each.decimal("cpu")),
                        Units.bytes(each.number("memoryBytes"))));
        instances.print(terminal());
        if (usage.list("instances").isEmpty()) {
            terminal().print("No instance has been measured.");
        }
        terminal().print(Line.EMPTY);
        Table nodes = new Table("NODE", "DISK", "FREE", "MEASURED");
        usage.list("nodes")
                .forEach(node -> nodes.row(
                        node.text("node"),
                        Units.bytes(node.number("diskBytes")),
                        Units.bytes(node.number("diskFreeBytes")),
                        Units.ago(node.time("measuredAt"))));
        usage.texts("silentNodes").forEach(node -> nodes.row(node, "", "", "not yet"));
        nodes.print(terminal());
    }
}
