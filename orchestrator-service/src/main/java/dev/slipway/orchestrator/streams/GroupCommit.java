package dev.slipway.orchestrator.streams;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Ends a transaction as soon as the records of one poll are processed. A lone request then waits for no interval, and under load a
 * transaction takes in all that arrived during the last one. Streams does not tell a processor where a poll ends, so this counts the
 * records as they come in. If nobody waits, or the count is off, or the client has been paused, a transaction ends by its age.
 *
 * <p>Streams' own interval is long, since at each it commits whatever it has read. So a record that sends nothing writes nothing.
 */
final class GroupCommit {

    static final Duration LONGEST = Duration.ofMillis(500);

    /** A stream thread polls and processes in turn, and has one producer. */
    private static final ThreadLocal<GroupCommit> current = ThreadLocal.withInitial(GroupCommit::new);

    private int unprocessed;
    private boolean awaited;

    /** Of the task that decided last. Any task's commit is that of all. */
    private Runnable commit = () -> {};

    /** By {@link System#nanoTime}, and null between transactions. */
    private @Nullable Long begunAt;

    private GroupCommit() {}

    static void polled(int records, long nanoTime) {
        GroupCommit thread = current.get();
        thread.unprocessed = records;
        if (thread.begunAt != null && nanoTime - thread.begunAt >= LONGEST.toNanos()) {
            thread.commit.run();
        }
    }

    /**
     * For each record, from its processor.
     *
     * @param awaited whether somebody waits for what the record brought about
     */
    static void processed(boolean awaited, Runnable commit) {
        current.get().unprocessed--;
        decided(awaited, commit);
    }

    /** For a timer. One that fires amid a poll's records shares their transaction. */
    static void decided(boolean awaited, Runnable commit) {
        GroupCommit thread = current.get();
        thread.commit = commit;
        thread.awaited |= awaited;
        if (thread.unprocessed == 0 && thread.awaited) {
            thread.awaited = false;
            commit.run();
        }
    }

    static void begun(long nanoTime) {
        current.get().begunAt = nanoTime;
    }

    static void committed() {
        current.get().begunAt = null;
    }
}
