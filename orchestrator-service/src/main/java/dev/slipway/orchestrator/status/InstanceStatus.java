package dev.slipway.orchestrator.status;

import java.util.Map;
import org.jspecify.annotations.Nullable;

public record InstanceStatus(
        String workload,
        int replica,
        @Nullable String node,
        @Nullable Long generation,
        @Nullable Role role,
        @Nullable Long version,
        boolean movable,
        boolean job,
        Stage stage,
        @Nullable String message,
        @Nullable ErrorCode errorCode,
        @Nullable Boolean healthy,
        boolean serving,
        int weight,
        Facts facts) {

    /** What its node has said, as it has said it. */
    public record Facts(
            @Nullable Progress progress,
            Map<String, String> addresses,
            @Nullable String sha256,
            @Nullable Saving delta,
            int restarts,
            @Nullable LastExit lastExit,
            boolean crashLooping) {

        public static final Facts NONE = new Facts(null, Map.of(), null, null, 0, null, false);
    }

    public InstanceStatus withMessage(@Nullable String message) {
        return new InstanceStatus(
                workload,
                replica,
                node,
                generation,
                role,
                version,
                movable,
                job,
                stage,
                message,
                errorCode,
                healthy,
                serving,
                weight,
                facts);
    }
}
