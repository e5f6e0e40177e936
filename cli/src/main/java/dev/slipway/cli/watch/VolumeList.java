package dev.slipway.cli.watch;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.util.List;

/** Names volumes, every one of them, with their nodes and sizes. */
public final class VolumeList {

    private VolumeList() {}

    public static void printOutcome(Json deployment, Terminal terminal) {
        print(Line.of(Style.BAD, "Purged:"), deployment.list("purgedVolumes"), terminal);
        print(Line.of("Kept until a purge:"), deployment.list("keptVolumes"), terminal);
    }

    public static void printPreview(Json preview, Terminal terminal) {
        print(Line.of(Style.BAD, "Would be deleted for good:"), preview.list("purgedVolumes"), terminal);
        print(Line.of("Would be kept until a purge:"), preview.list("keptVolumes"), terminal);
    }

    /** For one of an environment's volumes, whose content is about to be replaced. */
    public static void printLoss(String name, Json environment, Terminal terminal) {
        print(
                Line.of(Style.BAD, "What it holds now would be deleted for good:"),
                environment.list("volumes").stream()
                        .filter(volume -> name(volume).equals(name))
                        .toList(),
                terminal);
    }

    /** Such as {@code db/0/data}. */
    public static String name(Json volume) {
        return volume.text("workload") + "/" + volume.number("replica") + "/" + volume.text("name");
    }

    public static String size(Json volume) {
        String size = volume.has("bytes") ? Units.bytes(volume.number("bytes")) : "";
        long setAside = volume.number("setAsideBytes");
        return setAside > 0 ? size + " (" + Units.bytes(setAside) + " set aside)" : size;
    }

    private static void print(Line heading, List<Json> volumes, Terminal terminal) {
        if (!volumes.isEmpty()) {
            terminal.print(heading);
            Table table = new Table();
            volumes.forEach(volume -> table.row(
                    "  " + name(volume),
                    "on " + volume.text("node"),
                    volume.text("state").equals("MISSING") ? "MISSING" : size(volume)));
            table.print(terminal);
        }
    }
}
