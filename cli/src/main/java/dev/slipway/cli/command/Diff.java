package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Terminal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints what a dry run found. */
final class Diff {

    private Diff() {}

    static void print(String environment, Json preview, Terminal terminal) {
        Map<String, Json> changes = new HashMap<>();
        preview.list("changes").forEach(change -> changes.put(change.text("workload"), change));
        List<String> counts = new ArrayList<>();
        for (Group group : Group.values()) {
            List<String> workloads = preview.texts(group.name().toLowerCase(Locale.ROOT));
            workloads.forEach(name -> print(group, name, changes.getOrDefault(name, Json.object()), terminal));
            if (!workloads.isEmpty()) {
                counts.add(workloads.size() + " " + group.summary);
            }
        }
        terminal.print(Line.of(Style.BOLD, "Dry run of " + environment + ": ")
                .add(counts.isEmpty() ? "nothing to do" : String.join(", ", counts)));
    }

    private static void print(Group group, String workload, Json change, Terminal terminal) {
        String effect = switch (group) {
            case CHANGED -> change.flag("restarts") ? "restarts" : "no restart";
            case UNRESOLVED -> "restarts only if its source has new content";
            case ADDED, REMOVED, UNCHANGED -> "";
        };
        terminal.print(Line.of(group.style, group.sign + " " + workload)
                .add(Style.DIM, effect.isEmpty() ? "" : "  (" + effect + ")"));
        for (Json field : change.list("fields")) {
            printValue(field, "before", Style.BAD, "-", terminal);
            printValue(field, "after", Style.GOOD, "+", terminal);
            if (!field.has("before") && !field.has("after")) {
                terminal.print(Line.of(Style.WARNING, "    ~ " + field.text("path")));
            }
        }
        change.texts("notes").forEach(note -> terminal.print("    " + note));
    }

    private static void printValue(Json field, String side, Style style, String sign, Terminal terminal) {
        if (field.has(side)) {
            terminal.print(Line.of(
                    style,
                    "    " + sign + " " + field.text("path") + ": "
                            + field.text(side).replace("\n", "\\n")));
        }
    }

    private enum Group {
        ADDED("+", Style.GOOD, "to add"),
        CHANGED("~", Style.WARNING, "to change"),
        REMOVED("-", Style.BAD, "to remove"),
        UNRESOLVED("?", Style.PLAIN, "to look up"),
        UNCHANGED("=", Style.DIM, "unchanged");

        private final String sign;
        private final Style style;
        private final String summary;

        Group(String sign, Style style, String summary) {
            this.sign = sign;
            this.style = style;
            this.summary = summary;
        }
    }
}
