package dev.slipway.orchestrator.environment;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How an instance has failed its check, and what has been done about that.
 *
 * @param healingUntil until when the last order to restart it stands
 * @param healAtRestarts its count of restarts at that order
 * @param heals the orders since it last stayed well for long
 */
public record Ailment(@Nullable Instant sickSince, Instant healingUntil, int healAtRestarts, int heals) {

    static final Ailment NONE = new Ailment(null, Instant.EPOCH, 0, 0);

    Ailment found(boolean sick, Instant now) {
        return new Ailment(sick ? requireNonNullElse(sickSince, now) : null, healingUntil, healAtRestarts, heals);
    }

    Ailment healing(Instant until, int restarts, int count) {
        return new Ailment(sickSince, until, restarts, count);
    }
}
