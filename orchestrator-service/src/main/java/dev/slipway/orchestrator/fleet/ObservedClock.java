package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Table;
import java.time.Duration;
import java.time.Instant;

/**
 * Time as far as the orchestrator has seen it pass with Kafka in reach.
 *
 * @param listenedMillis the part of it in which a gateway was listening for linked nodes
 */
public record ObservedClock(long observedMillis, Instant lastTickAt, long listenedMillis) {

    /** A single record. */
    public static final Table<ObservedClock> TABLE = new Table<>("clock", ObservedClock.class);

    static final ObservedClock START = new ObservedClock(0, Instant.EPOCH, 0);

    /** A long gap is an outage, and counts as a short one. */
    ObservedClock tick(Instant sentAt, Duration longestStep) {
        long gap = Duration.between(lastTickAt, sentAt).toMillis();
        return new ObservedClock(
                observedMillis + Math.max(0, Math.min(gap, longestStep.toMillis())), sentAt, listenedMillis);
    }

    ObservedClock withListenedMillis(long listenedMillis) {
        return new ObservedClock(observedMillis, lastTickAt, listenedMillis);
    }
}
