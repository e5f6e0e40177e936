package dev.slipway.node.transfer;

import dev.slipway.origin.Fault;
import dev.slipway.origin.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The open connections of one download: which to give up, and which to add. Guarded by the download's lock. */
final class Connections {

    /** How many times slower than the others a connection has to be to be replaced. */
    private static final int STRAGGLING = 8;

    private final List<Connection> open = new ArrayList<>();
    private final TransferSettings settings;
    private final int most;
    private final SourceSelector selector;
    private final Consumer<String> notes;

    Connections(TransferSettings settings, int most, SourceSelector selector, Consumer<String> notes) {
        this.settings = settings;
        this.most = most;
        this.selector = selector;
        this.notes = notes;
    }

    void add(Connection connection) {
        open.add(connection);
    }

    /** False once it has been dropped, after which nothing that it reports counts. */
    boolean contains(Connection connection) {
        return open.contains(connection);
    }

    void drop(Connection connection) {
        open.remove(connection);
        connection.abort();
    }

    void dropAll(Predicate<Connection> which) {
        open.stream().filter(which).toList().forEach(this::drop);
    }

    int count(Predicate<Connection> which) {
        return (int) open.stream().filter(which).count();
    }

    private int countOf(SourceHealth source) {
        return count(connection -> connection.source() == source);
    }

    /** A connection has ended by itself. A cut is no mark against a source that brought the download further first. */
    void finish(Connection connection, @Nullable Fault fault, Part part, long now, Duration stallTimeout) {
        SourceHealth source = connection.source();
        drop(connection);
        boolean advanced = connection.hasAdvanced(part);
        if (advanced) {
            source.advanced(now);
            source.finishedAt(connection.speed(now));
        }
        if (fault == null) {
            return;
        }
        if (!advanced || fault.code() != null) {
            selector.blame(connection, fault, countOf(source), now, stallTimeout);
            return;
        }
        source.breathe(now);
        if (countOf(source) == 0 && !part.isComplete()) {
            notes.accept("found " + fault.getMessage() + " at " + source.name() + "; going on");
        }
    }

    /** Measures each source by its fastest connection, and drops the silent ones. */
    void review(long now, Duration stallTimeout) {
        dropAll(connection -> connection.source().isDismissed());
        selector.remaining()
                .forEach(source -> open.stream()
                        .filter(connection ->
                                connection.source() == source && connection.isAnswered() && connection.isSettled(now))
                        .mapToDouble(connection -> connection.speed(now))
                        .max()
                        .ifPresent(source::measured));
        selector.remaining()
                .forEach(source -> source.review(
                        now, count(connection -> connection.source() == source && connection.isAnswered())));
        for (Connection connection : List.copyOf(open)) {
            Duration timeout = timeout(connection.source(), stallTimeout);
            if (contains(connection) && connection.silence(now).compareTo(timeout) > 0) {
                dropSilent(connection, timeout, now, stallTimeout);
            }
        }
    }

    /**
     * Opens what the best source can take, and one more connection to a source that may be better.
     *
     * @param timeLeft zero if no other source is to be tried for its speed
     * @param opener is given a null range for the whole artifact, and must {@link #add} the connection
     */
    void fill(Part part, long now, Duration timeLeft, BiConsumer<SourceHealth, @Nullable Range> opener) {
        SourceHealth best =
                selector.best(now).filter(source -> !source.isResting(now)).orElse(null);
        if (best == null) {
            return;
        }
        Long total = part.total();
        if (total == null || best.isWholeOnly()) {
            if (open.isEmpty()) {
                opener.accept(
                        best, best.ranges() == SourceHealth.RangeSupport.UNUSABLE ? null : firstMissing(part, best));
            }
        } else {
            moveSlowRangesTo(best, now);
            replaceStragglers(best, now);
            while (open.size() < most && countOf(best) < best.connectionLimit()) {
                Optional<Range> next = plan(part, total, best, now);
                if (next.isEmpty()) {
                    break;
                }
                opener.accept(best, next.get());
            }
        }
        if (total != null && open.size() <= most) {
            selector.worthAProbe(best, timeLeft)
                    .ifPresent(other -> plan(part, total, other, now)
                            .ifPresent(range -> opener.accept(other, range.first(Planner.FIRST_PIECE))));
        }
    }

    private void moveSlowRangesTo(SourceHealth best, long now) {
        List<Connection> slow = open.stream()
                .filter(connection -> connection.source() != best && connection.isAnswered())
                .filter(connection -> connection.claim(best, now).isSlow()
                        && connection.speed(now) * SourceSelector.CLEARLY_FASTER < best.speed())
                .toList();
        if (!slow.isEmpty()) {
            notes.accept("moving from " + slow.get(0).source().name() + " to " + best.name() + ", which is faster");
            slow.forEach(this::drop);
        }
    }

    /** One connection can be slow by itself, on a bad route or to a busy server of a farm. */
    private void replaceStragglers(SourceHealth source, long now) {
        List<Connection> stragglers = open.stream()
                .filter(connection -> connection.source() == source && connection.isMature(now))
                .filter(connection -> connection.speed(now) * STRAGGLING < source.promise())
                .filter(connection -> connection.claim(source, now).secondsLeft() > 1)
                .toList();
        if (!stragglers.isEmpty()) {
            source.promiseTaken();
            stragglers.forEach(this::drop);
        }
    }

    private Optional<Range> plan(Part part, long total, SourceHealth source, long now) {
        // Connections count their bytes under this lock, so the claims and the file agree.
        List<Planner.Claim> claims;
        Ranges held;
        synchronized (part) {
            claims = open.stream()
                    .map(connection -> connection.claim(source, now))
                    .toList();
            held = part.held();
        }
        return Planner.next(held, total, claims, source.shares(), source.speed());
    }

    private static Range firstMissing(Part part, SourceHealth source) {
        Long total = part.total();
        Range gap = part.held().gapsWithin(new Range(0, total == null ? Long.MAX_VALUE : total)).stream()
                .findFirst()
                .orElseGet(() -> new Range(0, 1));
        return gap.first(
                source.ranges() == SourceHealth.RangeSupport.OFFERED ? Planner.LARGEST_PIECE : Planner.FIRST_PIECE);
    }

    private Duration timeout(SourceHealth source, Duration stallTimeout) {
        if (source.isPeer()) {
            return settings.silence();
        }
        Duration half = stallTimeout.dividedBy(2);
        boolean wouldOnlyStartOver =
                source.isWholeOnly() && selector.remaining().count() == 1;
        return source.timeout(wouldOnlyStartOver ? half : SourceSelector.shorter(settings.silence(), half));
    }

    /** One silent connection among lively ones is only replaced. If all are silent, the source is. */
    private void dropSilent(Connection connection, Duration timeout, long now, Duration stallTimeout) {
        SourceHealth source = connection.source();
        drop(connection);
        source.objects();
        Duration lately = timeout.dividedBy(2);
        if (count(other -> other.source() == source
                        && other.isAnswered()
                        && other.silence(now).compareTo(lately) < 0)
                > 0) {
            return;
        }
        dropAll(other -> other.source() == source);
        Fault fault = Fault.passing("silence for " + Figures.time(timeout));
        source.wasSilent();
        if (source.isPeer()) {
            selector.dismiss(source, fault);
        } else {
            selector.blame(connection, fault, 0, now, stallTimeout);
        }
    }
}
