package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of the gateway's logs: {@code TIME WORKLOAD/REPLICA NODE MARK TEXT}.
 *
 * @param mark {@code |} for a workload's output, {@code *} for what the node did, {@code !} for a gap
 */
record LogLine(Instant time, String workload, int replica, String node, String mark, String text) {

    private static final Pattern FORM = Pattern.compile("(\\S+) (\\S+)/(\\d{1,9}) (\\S+) (\\S) ?(.*)", Pattern.DOTALL);
    private static final DateTimeFormatter CLOCK =
            DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    static Optional<LogLine> parse(String line) {
        try {
            return Optional.of(FORM.matcher(line))
                    .filter(Matcher::matches)
                    .map(parts -> new LogLine(
                            Instant.parse(parts.group(1)),
                            parts.group(2),
                            Integer.parseInt(parts.group(3)),
                            parts.group(4),
                            parts.group(5),
                            parts.group(6)));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    Json toJson() {
        String origin = switch (mark) {
            case "*" -> "NODE";
            case "!" -> "GAP";
            default -> "OUTPUT";
        };
        return Json.object()
                .with("time", time.toString())
                .with("workload", workload)
                .with("replica", replica)
                .with("node", node)
                .with("origin", origin)
                .with("text", text);
    }

    /** Shorter than the gateway's form, to leave a terminal's width to the text. */
    Line forTerminal() {
        Style style = switch (mark) {
            case "*" -> Style.DIM;
            case "!" -> Style.WARNING;
            default -> Style.PLAIN;
        };
        return Line.of(Style.DIM, CLOCK.format(time) + " ")
                .add(Style.ACTIVE, workload + "/" + replica)
                .add(Style.DIM, " " + mark + " ")
                .add(style, text.replace("\t", "    "));
    }
}
