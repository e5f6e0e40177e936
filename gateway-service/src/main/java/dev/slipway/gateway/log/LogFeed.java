package dev.slipway.gateway.log;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.copy.Table;
import dev.slipway.gateway.stream.Feed;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.LogLine;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The lines of one environment that pass a filter, oldest first. */
final class LogFeed implements Feed {

    private static final int PIECE_CHARS = 32 << 10;

    private final Store store;
    private final Table<LogBatch> table;
    private final Predicate<LogKey> wanted;
    private final LogQuery query;
    private List<Subject> subjects = List.of();
    private BooleanSupplier finished = () -> true;
    private LogPosition first = LogPosition.START;
    private boolean ended;

    /** That of the last batch that has been looked at, or -1. */
    private long reached;

    /** The key after which to go on. */
    private String position;

    /** The last batch to send, so that a reader who does not follow is not kept going by new output. */
    private long end = -1;

    LogFeed(Store store, String environment, Predicate<LogKey> wanted, LogQuery query) {
        this.store = store;
        this.table = LogProjection.LINES.under(environment);
        this.wanted = wanted;
        this.query = query;
        store.scanBackwards(table, row -> {
            end = Math.min(LogKey.parse(row.key()).offset(), query.before().offset());
            return false;
        });
        if (query.tail() != null) {
            startBeforeEnd(query.tail());
        }
        reached = first.equals(LogPosition.START) ? query.after().offset() : -1;
        position = Table.ascending(Math.max(first.offset(), query.after().offset()));
    }

    /** Goes on past what is there now, until there is nothing more to send and {@code finished} holds. */
    void follow(List<Subject> subjects, BooleanSupplier finished) {
        this.subjects = subjects;
        this.finished = finished;
        end = Long.MAX_VALUE;
    }

    @Override
    public List<Subject> subjects() {
        return subjects;
    }

    @Override
    public Optional<String> next() {
        if (ended) {
            return Optional.empty();
        }
        boolean last = finished.getAsBoolean();
        long from = reached;
        var text = new StringBuilder();
        store.scan(table, position, row -> {
            LogKey key = LogKey.parse(row.key());
            if (key.offset() > end) {
                return false;
            }
            position = row.key();
            reached = key.offset();
            if (wanted.test(key)) {
                append(key.offset(), row.value(), text);
            }
            return text.length() < PIECE_CHARS;
        });
        if (from >= 0 && reached > from && isTrimmed(from)) {
            text.insert(0, query.format().gap());
        }
        ended = text.isEmpty() && last;
        return ended ? Optional.of(query.format().end()).filter(mark -> !mark.isEmpty()) : Optional.of(text.toString());
    }

    private void append(long offset, LogBatch batch, StringBuilder text) {
        for (int index = 0; index < batch.getLines().size(); index++) {
            var at = new LogPosition(offset, index);
            LogLine line = batch.getLines().get(index);
            if (at.compareTo(first) >= 0 && query.admits(at, line)) {
                text.append(query.format().line(at, batch, line));
            }
        }
    }

    /** The oldest batches go first, so while this one is there, all after it are. */
    private boolean isTrimmed(long offset) {
        var there = new AtomicBoolean();
        store.scan(table, Table.ascending(offset), row -> {
            there.set(LogKey.parse(row.key()).offset() == offset);
            return false;
        });
        return !there.get();
    }

    private void startBeforeEnd(int tail) {
        if (tail == 0) {
            first = new LogPosition(end + 1, 0);
            return;
        }
        var missing = new AtomicInteger(tail);
        store.scanBackwards(table, row -> {
            LogKey key = LogKey.parse(row.key());
            List<LogLine> lines =
                    key.offset() <= end && wanted.test(key) ? row.value().getLines() : List.of();
            for (int index = lines.size() - 1; index >= 0; index--) {
                var at = new LogPosition(key.offset(), index);
                if (query.admits(at, lines.get(index)) && missing.decrementAndGet() == 0) {
                    first = at;
                    return false;
                }
            }
            return key.offset() > query.after().offset();
        });
    }
}
