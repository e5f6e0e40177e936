package dev.slipway.schemas.status;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A gateway and the orchestrator refuse in the same words. */
public final class LockWording {
    private LockWording() {}

    public static String of(String environment, String by, String reason, Instant since) {
        return "%s was locked by %s at %s, and takes no deployment until it is unlocked: %s"
                .formatted(environment, by, since.truncatedTo(ChronoUnit.SECONDS), reason);
    }
}
