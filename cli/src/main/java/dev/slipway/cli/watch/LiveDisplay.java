package dev.slipway.cli.watch;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Size;
import dev.slipway.cli.terminal.Terminal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.UnaryOperator;

/** Draws the board on a terminal ten times a second at most, however fast the news comes. */
final class LiveDisplay implements Display {

    private static final long FRAME_MILLIS = 100;

    private final Terminal terminal;
    private final UnaryOperator<String> commandLine;
    private final Timer timer = new Timer("board", true);
    private final long startedAt = System.nanoTime();
    private final Duration headStart;
    private Deployment latest;
    private String drawn = "";
    private boolean closed;

    LiveDisplay(Terminal terminal, Deployment first, UnaryOperator<String> commandLine) {
        this.commandLine = commandLine;
        this.terminal = terminal;
        this.latest = first;
        Instant end = first.json().time("finishedAt").orElseGet(Instant::now);
        this.headStart = Duration.between(first.json().time("startedAt").orElse(end), end);
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        draw();
                    }
                },
                0,
                FRAME_MILLIS);
    }

    @Override
    public synchronized void status(Deployment deployment) {
        latest = deployment;
    }

    @Override
    public synchronized void close() {
        timer.cancel();
        draw();
        closed = true;
        terminal.keepLive();
    }

    private synchronized void draw() {
        Optional<Size> size = terminal.size();
        if (closed || size.isEmpty()) {
            return;
        }
        List<Line> frame = new Board(size.get(), terminal.hasUnicode())
                .draw(
                        latest,
                        latest.hasEnded() ? List.of() : Checkpoints.lines(latest, commandLine),
                        headStart.plusNanos(System.nanoTime() - startedAt));
        if (!frame.toString().equals(drawn)) {
            drawn = frame.toString();
            terminal.showLive(frame);
        }
    }
}
