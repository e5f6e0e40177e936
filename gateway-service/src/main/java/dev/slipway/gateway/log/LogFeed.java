package dev.slipway.gateway.log;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.stream.Feed;
import dev.slipway.schemas.node.LogBatch;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The lines of one environment that pass a filter, oldest first. */
final class LogFeed implements Feed {

    private static final int PIECE_CHARS = 32 << 10;

    private final Store store;
    private final Table<LogBatch> table;
    private final Predicate<LogKey> wanted;

    private List<Subject> subjects = List.of();
    private BooleanSupplier finished = () -> true;
    private String position = "";
    private int linesToSkip;

    /** The last key to send, so that a reader who does not follow is not kept going by new output. */
    private @Nullable String end = "";

    /** With a tail, it starts that many lines from the end. */
    LogFeed(Store store, String environment, Predicate<LogKey> wanted, @Nullable Integer tail) {
        this.store = store;
        this.table = LogProjection.LINES.under(environment);
        this.wanted = wanted;
        store.scanBackwards(table, row -> {
            end = row.key();
            return false;
        });
        if (tail != null) {
            startBeforeEnd(tail, requireNonNull(end));
        }
    }

    /** Goes on past what is there now, until there is nothing more to send and {@code finished} holds. */
    void follow(List<Subject> subjects, BooleanSupplier finished) {
        this.subjects = subjects;
        this.finished = finished;
        end = null;
    }

    @Override
    public List<Subject> subjects() {
        return subjects;
    }

    @Override
    public Optional<String> next() {
        boolean last = finished.getAsBoolean();
        var text = new StringBuilder();
        store.scan(table, position, row -> {
            String key = row.key();
            if (end != null && key.compareTo(end) > 0) {
                return false;
            }
            position = key;
            if (wanted.test(LogKey.parse(key))) {
                LogBatch batch = row.value();
                batch.getLines().stream().skip(linesToSkip).forEach(line -> text.append(LogText.line(batch, line)));
                linesToSkip = 0;
            }
            return text.length() < PIECE_CHARS;
        });
        return text.isEmpty() && last ? Optional.empty() : Optional.of(text.toString());
    }

    private void startBeforeEnd(int tail, String newest) {
        linesToSkip = -tail;
        store.scanBackwards(table, row -> {
            String key = row.key();
            if (key.compareTo(newest) > 0) {
                return true;
            }
            if (linesToSkip >= 0) {
                position = key;
                return false;
            }
            if (wanted.test(LogKey.parse(key))) {
                linesToSkip += row.value().getLines().size();
            }
            return true;
        });
        linesToSkip = Math.max(0, linesToSkip);
    }
}
