package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.time.Instant;

/**
 * Tells whether stage events are still queueing up. Streams takes the records that it has fetched in the order of their times, so
 * an echo can overtake those that it has yet to fetch. Only brokers' times are compared with each other.
 */
final class Backlog {

    private static final Duration TOLERANCE = Duration.ofSeconds(2);

    /** After so long without an event, none is waiting. */
    private static final Duration QUIET = Duration.ofSeconds(5);

    private Instant lastAppended = Instant.EPOCH;
    private Instant lastTaken = Instant.EPOCH;

    void tookEvent(Instant appended, Instant now) {
        lastAppended = appended;
        lastTaken = now;
    }

    /** Whether the last event had waited much longer than a record that is being taken now. */
    boolean isOvertakenBy(Instant appended, Instant now) {
        Duration since = Duration.between(lastTaken, now);
        return since.compareTo(QUIET) < 0
                && Duration.between(lastAppended, appended).minus(since).compareTo(TOLERANCE) > 0;
    }
}
