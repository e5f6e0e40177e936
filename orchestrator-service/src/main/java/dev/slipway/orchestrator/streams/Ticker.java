package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Tells from the records of one partition how much time has passed in which this task was reading them. It goes by the slower of
 * two clocks: the broker's is the slower while the task falls behind, and its own while it catches up.
 */
final class Ticker {

    private final Duration interval;
    private Instant tickedAt;
    private Instant tickAppendedAt = Instant.MAX;

    Ticker(Duration interval, Instant now) {
        this.interval = interval;
        tickedAt = now;
    }

    /** For each record. Returns the time since the last tick, if this is the next. */
    Optional<Duration> took(Instant appended, Instant now) {
        Duration own = Duration.between(tickedAt, now);
        if (appended.isBefore(tickAppendedAt) || own.isNegative()) {
            begin(appended, now);
            return Optional.empty();
        }
        if (own.compareTo(interval) < 0) {
            return Optional.empty();
        }
        Duration passed = Collections.min(List.of(own, Duration.between(tickAppendedAt, appended)));
        begin(appended, now);
        return Optional.of(passed);
    }

    private void begin(Instant appended, Instant now) {
        tickAppendedAt = appended;
        tickedAt = now;
    }
}
