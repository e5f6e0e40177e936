package dev.slipway.cli.watch;

import static java.util.stream.Collectors.joining;

import dev.slipway.cli.api.Progress;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Units;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Shows a transfer: its bar, its bytes, its speed and the time left. */
public final class Gauge {

    private static final int NARROWEST_BAR = 6;
    private static final int WIDEST_BAR = 30;

    // Each figure has a fixed width, so that the bar keeps its length while they change.
    private static final int AMOUNT_WIDTH = 14;
    private static final int SPEED_WIDTH = 11;
    private static final int TIME_WIDTH = 12;

    private Gauge() {}

    /** Where room is short, the bytes go first, then the speed, then the time. */
    public static Line draw(Progress progress, int columns, boolean unicode) {
        long total = progress.totalBytes().orElse(0L);
        if (total <= 0) {
            return Line.of(inWords(progress)).cut(columns);
        }
        Deque<String> figures = new ArrayDeque<>(List.of(
                rightAligned(amount(progress), AMOUNT_WIDTH),
                rightAligned(speed(progress), SPEED_WIDTH),
                rightAligned(timeLeft(progress), TIME_WIDTH)));
        while (!figures.isEmpty() && String.join("", figures).length() + NARROWEST_BAR > columns) {
            figures.removeFirst();
        }
        String text = String.join("", figures);
        int length = Math.max(0, Math.min(WIDEST_BAR, columns - text.length()));
        int filled = (int) (length * Math.min(1, (double) progress.bytes() / total));
        return Line.of(Style.ACTIVE, (unicode ? "█" : "#").repeat(filled))
                .add(Style.DIM, (unicode ? "░" : "-").repeat(length - filled))
                .add(text);
    }

    public static String inWords(Progress progress) {
        return Stream.of(amount(progress), speed(progress), timeLeft(progress))
                .filter(part -> !part.isEmpty())
                .collect(joining(", "));
    }

    private static String amount(Progress progress) {
        return progress.totalBytes()
                .map(total -> Units.bytesOf(progress.bytes(), total))
                .orElseGet(() -> Units.bytes(progress.bytes()));
    }

    private static String speed(Progress progress) {
        return Units.bytes(progress.bytesPerSecond()) + "/s";
    }

    private static String timeLeft(Progress progress) {
        return progress.etaSeconds()
                .map(seconds -> Units.seconds(seconds) + " left")
                .orElse("");
    }

    private static String rightAligned(String text, int width) {
        return " ".repeat(Math.max(1, width - text.length())) + text;
    }
}
