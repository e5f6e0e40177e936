package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import dev.slipway.cli.watch.RollbackJobs;
import dev.slipway.cli.watch.Savings;
import dev.slipway.cli.watch.VolumeList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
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
        VolumeList.printPreview(preview, terminal);
        Savings.printPreview(preview, terminal);
        RollbackJobs.print(preview, terminal);
        preview.texts("checkpoints").forEach(terminal::print);
        preview.texts("warnings").forEach(warning -> terminal.print(Line.of(Style.WARNING, "Warning: " + warning)));
        int purged = preview.list("purgedVolumes").size();
        if (purged > 0) {
            counts.add(Units.count(purged, "volume") + " to delete");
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
        change.list("fields").forEach(field -> printField(field, terminal));
        change.texts("notes").forEach(note -> terminal.print("    " + note));
    }

    private static void printField(Json field, Terminal terminal) {
        String path = field.text("path");
        List<String> before = linesOf(field, "before");
        List<String> after = linesOf(field, "after");
        if (before.equals(after)) {
            terminal.print(Line.of(Style.WARNING, "    ~ " + path));
        } else if (before.size() < 2 && after.size() < 2) {
            printSides(before, after, "    ", path + ": ", terminal);
        } else {
            terminal.print(Line.of(Style.WARNING, "    ~ " + path + ":"));
            printChangedLines(new ArrayDeque<>(before), new ArrayDeque<>(after), terminal);
        }
    }

    private static void printChangedLines(Deque<String> before, Deque<String> after, Terminal terminal) {
        while (!before.isEmpty() && before.getFirst().equals(after.peekFirst())) {
            before.removeFirst();
            after.removeFirst();
        }
        while (!before.isEmpty() && before.getLast().equals(after.peekLast())) {
            before.removeLast();
            after.removeLast();
        }
        printSides(before, after, "        ", "", terminal);
    }

    private static void printSides(
            Collection<String> before, Collection<String> after, String indent, String label, Terminal terminal) {
        before.forEach(line -> terminal.print(Line.of(Style.BAD, indent + "- " + label + line)));
        after.forEach(line -> terminal.print(Line.of(Style.GOOD, indent + "+ " + label + line)));
    }

    private static List<String> linesOf(Json field, String side) {
        return field.has(side) ? List.of(field.text(side).split("\n", -1)) : List.of();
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
