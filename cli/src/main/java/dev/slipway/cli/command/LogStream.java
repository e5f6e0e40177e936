package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.LineStream;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Terminal;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Prints logs as they arrive. Logs have no cursor, so after a cut it asks for the latest lines again and skips those
 * that it has printed.
 */
final class LogStream implements LineStream {

    private static final int OVERLAP_LINES = 2_000;

    private final Context context;
    private final Route route;
    private final @Nullable Integer tail;
    private final boolean follow;
    private final BooleanSupplier sourceHasEnded;
    private @Nullable String lastPrinted;
    private Instant newestPrinted = Instant.MIN;
    private boolean skipping;
    private int skipped;
    private boolean complete;
    private @Nullable Consumer<LogLine> printer;

    /** @param sourceHasEnded tells the true end of followed logs from a gateway that is stopping */
    LogStream(Context context, Route route, @Nullable Integer tail, boolean follow, BooleanSupplier sourceHasEnded) {
        this.context = context;
        this.route = route.withFlag("follow", follow).withFlag("heartbeat", follow);
        this.tail = tail;
        this.follow = follow;
        this.sourceHasEnded = sourceHasEnded;
    }

    /** In place of the usual form. */
    LogStream printing(Consumer<LogLine> other) {
        printer = other;
        return this;
    }

    @Override
    public Route route() {
        return route.with("tail", skipping ? Integer.valueOf(OVERLAP_LINES) : tail);
    }

    @Override
    public Map<String, String> headers() {
        return Map.of("Accept", "text/plain");
    }

    @Override
    public void accept(String text) {
        if (text.isEmpty()) {
            // A heartbeat.
            return;
        }
        Optional<LogLine> line = LogLine.parse(text);
        boolean newest =
                line.filter(parsed -> parsed.time().isAfter(newestPrinted)).isPresent();
        if (skipping && !newest) {
            skipping = !text.equals(lastPrinted);
            skipped++;
            return;
        }
        if (skipping && skipped == 0) {
            context.terminal().note("Some lines were missed while the gateway was away.");
        }
        skipping = false;
        lastPrinted = text;
        newestPrinted = newest ? line.orElseThrow().time() : newestPrinted;
        print(text, line);
        complete = context.terminal().isClosed();
    }

    @Override
    public void ended() {
        complete = complete || !follow || sourceHasEnded.getAsBoolean();
    }

    @Override
    public void broke() {
        if (lastPrinted != null && !follow) {
            throw new CommandFailedException("the logs were cut short; ask for them again");
        }
        skipping = lastPrinted != null;
        skipped = 0;
    }

    @Override
    public boolean isComplete() {
        return complete;
    }

    boolean hasPrinted() {
        return lastPrinted != null;
    }

    private void print(String text, Optional<LogLine> line) {
        Terminal terminal = context.terminal();
        if (printer != null) {
            line.ifPresent(printer);
        } else if (context.wantsJson()) {
            terminal.printVerbatim(line.map(LogLine::toJson)
                    .orElseGet(() -> Json.object().with("text", text))
                    .toCompactText());
        } else if (line.isPresent() && terminal.isScreen()) {
            terminal.print(line.get().forTerminal());
        } else {
            terminal.printVerbatim(text);
        }
    }
}
