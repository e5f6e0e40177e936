package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.Checkpoint;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

@Schema(name = "Checkpoint", description = "A point at which a deployment stops until it is approved or has baked")
public record CheckpointJson(
        int number,
        int of,
        String description,
        @Nullable Instant reachedAt,
        @Nullable Instant bakeEndsAt) {
    static @Nullable CheckpointJson of(@Nullable Checkpoint checkpoint) {
        return checkpoint == null
                ? null
                : new CheckpointJson(
                        checkpoint.getNumber(),
                        checkpoint.getOf(),
                        checkpoint.getDescription(),
                        checkpoint.getReachedAt(),
                        checkpoint.getBakeEndsAt());
    }
}
