package dev.slipway.orchestrator.status;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A point at which a deployment stops until it is approved or has baked.
 *
 * @param reachedAt null while the deployment is on its way there
 */
public record Checkpoint(
        int number,
        int of,
        String description,
        @Nullable Instant reachedAt,
        @Nullable Instant bakeEndsAt) {}
