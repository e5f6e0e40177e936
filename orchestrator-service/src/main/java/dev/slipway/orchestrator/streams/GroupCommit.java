package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Says when one stream thread's transaction ends: once the records of a poll are processed and the most {@linkplain Urgency urgent} of
 * them is due, so that a lone request waits for no interval. Under load, commits are spaced, since each costs the brokers a dozen
 * writes, however little it holds. Streams does not tell a processor where a poll ends, so this counts the records as they come in.
 *
 * <p>Streams' own interval is long, since at each it commits whatever it has read. So a record that sends nothing writes nothing.
 */
final class GroupCommit {

    static final Duration SPACING = Duration.ofMillis(40);

    /** How many commits may follow each other at once, after a quiet time. Enough for one replacement. */
    static final int BURST = 8;

    private static final long NEVER = Long.MAX_VALUE;

    /** A stream thread polls and processes in turn, and has one producer. */
    private static final ThreadLocal<GroupCommit> own = ThreadLocal.withInitial(() -> {
        long origin = System.nanoTime();
        return new GroupCommit(() -> System.nanoTime() - origin);
    });

    private final LongSupplier nanos;
    private int unprocessed;
    private long dueAt = NEVER;
    private long allowedAt = Long.MIN_VALUE;

    /** Of the task that decided last. Any task's commit is that of all. */
    private Runnable commit = () -> {};

    /** @param nanos a steady clock that starts at zero */
    GroupCommit(LongSupplier nanos) {
        this.nanos = nanos;
    }

    static GroupCommit ofThisThread() {
        return own.get();
    }

    /** A poll must not outlast a commit's wait. Once that is over, Streams is busy rebalancing, and must not spin. */
    Duration shorten(Duration pollTimeout) {
        long left = Math.max(dueAt, allowedAt) - nanos.getAsLong();
        return left > -pollTimeout.toNanos() && left < pollTimeout.toNanos()
                ? Duration.ofNanos(Math.max(0, left)).plusMillis(1)
                : pollTimeout;
    }

    /** What is overdue does not wait for the count, which is off while the client is paused. */
    void polled(int records) {
        unprocessed = records;
        if (records == 0 || nanos.getAsLong() - Urgency.NONE.patience.toNanos() >= dueAt) {
            commitIfDue();
        }
    }

    /** For each record, from its processor. */
    void processed(Urgency urgency, Runnable commit) {
        unprocessed--;
        decided(urgency, commit);
    }

    /** For a timer. One that fires amid a poll's records shares their transaction. */
    void decided(Urgency urgency, Runnable commit) {
        this.commit = commit;
        if (urgency != Urgency.NONE) {
            dueWithin(urgency);
        }
        if (unprocessed == 0) {
            commitIfDue();
        }
    }

    void begun() {
        dueWithin(Urgency.NONE);
    }

    /** In whatever way. Its tasks may become standbys now, which refuse to commit. */
    void ended() {
        dueAt = NEVER;
        commit = () -> {};
        allowedAt = Math.max(allowedAt, nanos.getAsLong() - SPACING.toNanos() * (BURST - 1)) + SPACING.toNanos();
    }

    private void dueWithin(Urgency urgency) {
        dueAt = Math.min(dueAt, nanos.getAsLong() + urgency.patience.toNanos());
    }

    private void commitIfDue() {
        if (nanos.getAsLong() >= Math.max(dueAt, allowedAt)) {
            commit.run();
        }
    }
}
