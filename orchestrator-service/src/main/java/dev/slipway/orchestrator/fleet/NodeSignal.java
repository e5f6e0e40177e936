package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.plan.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record of the heartbeats topic. */
public record NodeSignal(
        Kind kind,
        String node,
        @Nullable Heartbeat heartbeat,
        @Nullable Instant sentAt,
        boolean abandon,
        @Nullable String gateway,
        boolean awaited) {

    public enum Kind {
        UNKNOWN,
        HEARTBEAT,
        DRAIN,
        UNDRAIN,
        FORGET,
        TICK,
        LISTENING
    }

    public record Heartbeat(
            String workerId,
            long incarnation,
            Map<String, String> labels,
            List<String> types,
            Map<String, String> unavailableTypes,
            Resources capacity,
            Resources allocated,
            @Nullable String peerUrl,
            List<String> cached,
            List<VolumeReport> volumes,
            @Nullable Whereabouts whereabouts,
            @Nullable List<String> secretFiles) {}
}
