package dev.slipway.orchestrator.status;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** @param heldId the deployment of the last announcement that was held */
public record Hold(
        String artifact,
        Instant since,
        String rollbackId,
        @Nullable String heldId) {

    public Hold withHeldId(@Nullable String heldId) {
        return new Hold(artifact, since, rollbackId, heldId);
    }
}
