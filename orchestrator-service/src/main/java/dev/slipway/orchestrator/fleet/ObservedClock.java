package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Table;
import java.time.Duration;

/**
 * Time as far as the orchestrator has seen it pass with Kafka in reach.
 *
 * @param listenedMillis the part of it in which a gateway was listening for linked nodes
 */
public record ObservedClock(long observedMillis, long listenedMillis) {

    /** A single record. */
    public static final Table<ObservedClock> TABLE = new Table<>("clock", ObservedClock.class);

    static final ObservedClock START = new ObservedClock(0, 0);

    ObservedClock plus(Duration step) {
        return new ObservedClock(observedMillis + step.toMillis(), listenedMillis);
    }

    ObservedClock withListenedMillis(long listenedMillis) {
        return new ObservedClock(observedMillis, listenedMillis);
    }
}
