package dev.slipway.cli.watch;

import static java.util.stream.Collectors.joining;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Instance;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Size;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Draws a deployment as a heading and a line for each instance, never wider or taller than the terminal. */
public final class Board {

    private static final int STAGE_WIDTH = "HEALTH_CHECKING".length();
    private static final int NARROW_STAGE_WIDTH = "DOWNLOADING".length();
    private static final int WIDEST_NODE = 20;

    /** What a bar, a speed and a time left need. The node's name gives way to it. */
    private static final int ROOM_FOR_GAUGE = 31;

    private final Size size;
    private final boolean unicode;

    public Board(Size size, boolean unicode) {
        this.size = size;
        this.unicode = unicode;
    }

    /** The last row stays free for the cursor, and the last column for terminals that wrap early. */
    List<Line> draw(Deployment deployment, List<Line> footer, Duration elapsed) {
        List<Line> lines = new ArrayList<>();
        lines.add(heading(deployment, elapsed));
        List<Line> below = footer.subList(Math.max(0, footer.size() - Math.max(0, size.rows() - 3)), footer.size());
        lines.addAll(rows(deployment.instances(), size.rows() - 2 - below.size()));
        lines.addAll(below);
        return lines.stream().map(line -> line.cut(size.columns() - 1)).toList();
    }

    /** When there are more instances than {@code height}, those that need attention stay and the rest are counted. */
    public List<Line> rows(List<Instance> instances, int height) {
        if (instances.size() <= height) {
            return rows(instances, instances);
        }
        if (height < 1) {
            return List.of();
        }
        List<Instance> byUrgency = instances.stream()
                .sorted(Comparator.comparingInt(Board::calmness))
                .toList();
        List<Line> lines = new ArrayList<>(rows(byUrgency.subList(0, height - 1), instances));
        lines.add(Line.of(Style.DIM, "  " + summary(byUrgency.subList(height - 1, byUrgency.size()))));
        return lines;
    }

    private List<Line> rows(List<Instance> shown, List<Instance> all) {
        int columns = size.columns() - 1;
        int longestStage = Math.max(STAGE_WIDTH, widest(all, Instance::stage));
        int stageWidth = columns < 60 ? NARROW_STAGE_WIDTH : longestStage;
        int nameWidth = Math.min(widest(all, Instance::name), Math.max(8, columns - stageWidth - ROOM_FOR_GAUGE - 6));
        int nodeWidth = Math.min(widest(all, Instance::node), WIDEST_NODE);
        boolean withNode = nodeWidth > 0 && nameWidth + nodeWidth + stageWidth + 8 + ROOM_FOR_GAUGE <= columns;
        List<Line> lines = new ArrayList<>();
        for (Instance instance : shown) {
            String replica = "/" + instance.replica();
            Line name = Line.of(instance.workload())
                    .cut(nameWidth - replica.length())
                    .add(replica);
            Line line = Line.of("  ").add(name.fit(nameWidth)).add("  ");
            if (withNode) {
                line = line.add(Line.of(Style.DIM, instance.node()).fit(nodeWidth))
                        .add("  ");
            }
            line = line.add(Line.ofState(instance.stageForPeople()).fit(stageWidth))
                    .add("  ");
            lines.add(line.add(detail(instance, Math.max(0, columns - line.width()))));
        }
        return lines;
    }

    private Line detail(Instance instance, int columns) {
        if (isBusy(instance) && instance.progress().isPresent()) {
            return Gauge.draw(instance.progress().get(), columns, unicode);
        }
        String role = switch (instance.role()) {
            case "KEPT" -> "unchanged";
            case "REMOVED" -> "removed";
            case "RESTORED" -> "previous version";
            default -> "";
        };
        // A new instance that runs may still have to settle, and its message says for how long.
        boolean arriving = instance.role().equals("NEW") && instance.stage().equals("RUNNING");
        String message = calmness(instance) == 3 && !arriving ? "" : instance.message();
        return Line.of(Style.DIM, role + (role.isEmpty() || message.isEmpty() ? "" : ": ") + message)
                .cut(columns);
    }

    private static Line heading(Deployment deployment, Duration elapsed) {
        Line heading = Line.of(Style.BOLD, Wording.activity(deployment));
        if (deployment.state().equals("RUNNING") || deployment.state().equals("SUCCEEDED")) {
            heading = heading.add("  " + deployment.json().number("percent") + "%");
        }
        return heading.add(Style.DIM, "  " + Units.seconds(elapsed.toSeconds()))
                .add("  ")
                .add(Style.WARNING, Wording.condition(deployment));
    }

    private static String summary(List<Instance> hidden) {
        Map<String, Long> byStage = hidden.stream()
                .collect(Collectors.groupingBy(
                        instance -> instance.stageForPeople(), LinkedHashMap::new, Collectors.counting()));
        return byStage.entrySet().stream()
                .map(stage -> stage.getValue() + " " + stage.getKey())
                .collect(joining(", ", "and " + hidden.size() + " more: ", ""));
    }

    static boolean isBusy(Instance instance) {
        return calmness(instance) == 1;
    }

    private static int calmness(Instance instance) {
        return switch (instance.stage()) {
            case "FAILED" -> 0;
            case "QUEUED", "WAITING" -> 2;
            case "RUNNING", "COMPLETED", "STOPPED" -> 3;
            default -> 1;
        };
    }

    private static int widest(List<Instance> instances, Function<Instance, String> text) {
        return instances.stream().map(text).mapToInt(String::length).max().orElse(0);
    }
}
