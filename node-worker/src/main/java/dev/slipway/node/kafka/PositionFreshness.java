package dev.slipway.node.kafka;

import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Whether a consumer can trust its position in a compacted topic. One that has been cut off for long would miss the
 * tombstones that Kafka has dropped meanwhile, and its polls do not tell an outage from a quiet topic.
 */
final class PositionFreshness {

    private static final Duration PROBE_INTERVAL = Duration.ofHours(1);

    /** The time of day, since no other clock runs while a machine sleeps. */
    private final InstantSource clock;

    private final Runnable probe;
    private Instant answeredAt;
    private Instant askedAt;

    /** @param probe asks the broker something, and throws {@link TimeoutException} if it gets no answer */
    PositionFreshness(InstantSource clock, Runnable probe) {
        this.clock = clock;
        this.probe = probe;
        answeredAt = clock.instant();
        askedAt = answeredAt;
    }

    boolean isRecent() {
        Instant now = clock.instant();
        if (answeredAt.plus(Topics.LONGEST_ABSENCE).isBefore(now)) {
            return false;
        }
        if (askedAt.plus(PROBE_INTERVAL).isBefore(now)) {
            askedAt = now;
            answeredAt = answers() ? now : answeredAt;
        }
        return true;
    }

    private boolean answers() {
        try {
            probe.run();
            return true;
        } catch (TimeoutException away) {
            return false;
        }
    }
}
