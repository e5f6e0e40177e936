package dev.slipway.node.transfer;

import dev.slipway.origin.AwakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** One of the fetches that wait for a download. Each has its own sources, its own timeout and its own notes. */
final class Waiter {

    private static final int MOST_UNREAD_NOTES = 32;

    private final List<Candidate> candidates;
    private final Duration stallTimeout;
    private final long since = AwakeClock.nanoTime();
    private final BlockingQueue<String> notes = new ArrayBlockingQueue<>(MOST_UNREAD_NOTES);

    Waiter(List<Candidate> candidates, Duration stallTimeout) {
        this.candidates = candidates;
        // Far longer than any download, and short enough to count in nanoseconds.
        this.stallTimeout = SourceSelector.shorter(stallTimeout, Duration.ofDays(30));
    }

    List<Candidate> candidates() {
        return candidates;
    }

    /** Of its hub and mirrors. */
    List<String> addresses() {
        return candidates.stream()
                .filter(candidate -> !candidate.peer())
                .map(candidate -> candidate.origin().address())
                .toList();
    }

    Duration stallTimeout() {
        return stallTimeout;
    }

    boolean hasWaitedItsTimeout(long now) {
        return now - since > stallTimeout.toNanos();
    }

    /** Drops the oldest note if the waiter does not keep up. */
    void tell(String note) {
        while (!notes.offer(note)) {
            notes.poll();
        }
    }

    List<String> takeNotes() {
        List<String> taken = new ArrayList<>();
        notes.drainTo(taken);
        return taken;
    }
}
