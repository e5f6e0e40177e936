package dev.slipway.cli.watch;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Units;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Tells where a deployment waits, and how its new version compares with the old. */
public final class Checkpoints {
    private Checkpoints() {}

    /** Empty unless it waits. */
    public static String condition(Deployment deployment) {
        Json checkpoint = deployment.json().get("checkpoint");
        String which = checkpoint.number("of") > 1
                ? " (checkpoint " + checkpoint.number("number") + " of " + checkpoint.number("of") + ")"
                : "";
        return switch (deployment.awaiting()) {
            case "APPROVAL" -> "awaiting approval" + which;
            case "BAKE" ->
                "baking" + which
                        + checkpoint
                                .time("bakeEndsAt")
                                .map(end -> ", "
                                        + Units.seconds(Duration.between(Instant.now(), end)
                                                .toSeconds()) + " left")
                                .orElse("");
            case "UNLOCK" -> "held, since " + deployment.environment() + " is locked";
            default -> "";
        };
    }

    /** What there is to decide on, and how. */
    public static List<Line> lines(Deployment deployment, UnaryOperator<String> commandLine) {
        List<Line> lines = new ArrayList<>(traffic(deployment));
        if (deployment.awaiting().equals("APPROVAL")) {
            lines.add(Line.of(Style.WARNING, "Awaiting approval: ")
                    .add(deployment.json().get("checkpoint").text("description")));
            deployment.instances().stream()
                    .filter(instance -> instance.role().equals("NEW")
                            && instance.stage().equals("RUNNING")
                            && !instance.links().isEmpty())
                    .limit(3)
                    .forEach(instance -> lines.add(
                            Line.of("  To try " + instance.name() + ": " + String.join(", ", instance.links()))));
            lines.add(Line.of("  To go on: " + commandLine.apply("approve " + deployment.id())));
            lines.add(Line.of("  To put everything back: " + commandLine.apply("cancel " + deployment.id())));
        }
        return lines;
    }

    /** Three lines for each workload, with the figures one above the other. */
    static List<Line> traffic(Deployment deployment) {
        List<Line> lines = new ArrayList<>();
        for (Json comparison : deployment.json().list("traffic")) {
            lines.add(Line.of(Style.BOLD, comparison.text("workload") + ": ").add(verdict(comparison.text("verdict"))));
            lines.add(figures("new", comparison.get("canary")));
            lines.add(figures("old", comparison.get("baseline")));
        }
        return lines;
    }

    private static Line verdict(String verdict) {
        return switch (verdict) {
            case "NO_WORSE" -> Line.of(Style.GOOD, "the new version is no worse");
            case "MORE_ERRORS" -> Line.of(Style.BAD, "the new version fails more often");
            case "SLOWER" -> Line.of(Style.BAD, "the new version is slower");
            case "TOO_FEW_REQUESTS" -> Line.of(Style.WARNING, "too few requests to judge by");
            default -> Line.of(verdict);
        };
    }

    private static Line figures(String version, Json figures) {
        long requests = figures.number("requests");
        return Line.of(String.format(
                        Locale.ROOT,
                        "  %s %8d requests %6.1f%% errors",
                        version,
                        requests,
                        requests == 0 ? 0.0 : 100.0 * figures.number("errors") / requests)
                + (figures.has("p50Millis")
                        ? String.format(
                                Locale.ROOT,
                                "   p50 %4d ms   p99 %4d ms",
                                figures.number("p50Millis"),
                                figures.number("p99Millis"))
                        : ""));
    }
}
