package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.view.EventView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

@Schema(name = "Event")
record EventJson(
        long sequence,
        Instant time,
        @Nullable Instant nodeTime,
        @Nullable String workload,
        @Nullable Integer replica,
        @Nullable String node,
        @Nullable Long generation,
        @Nullable Stage stage,
        String message) {

    static EventJson of(EventView event) {
        return new EventJson(
                event.getSequence(),
                event.getTime(),
                event.getNodeTime(),
                event.getWorkload(),
                event.getReplica(),
                event.getNode(),
                event.getGeneration(),
                event.getStage(),
                event.getMessage());
    }
}
