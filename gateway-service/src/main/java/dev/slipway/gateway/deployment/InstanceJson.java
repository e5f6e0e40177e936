package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.ExitReason;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.LastExit;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Saving;
import dev.slipway.schemas.status.Stage;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

@Schema(name = "Instance")
public record InstanceJson(
        String workload,
        int replica,
        @Nullable String node,
        Stage stage,
        @Nullable ProgressJson progress,
        Map<String, String> addresses,
        @Nullable String sha256,
        int restarts,
        @Nullable Long generation,
        @Nullable String message,
        @Nullable Boolean healthy,
        boolean serving,
        int weight,
        boolean movable,
        boolean job,
        @Nullable Role role,
        @Nullable ErrorCode errorCode,
        @Nullable LastExitJson lastExit,
        boolean crashLooping,
        @Nullable Long version,
        @Nullable SavingJson delta) {

    @Schema(name = "Saving")
    public record SavingJson(long bytes, long wholeBytes) {}

    @Schema(name = "LastExit")
    public record LastExitJson(
            @Nullable Integer code, @Nullable String signal, ExitReason reason, Instant at) {}

    @Schema(name = "Progress")
    public record ProgressJson(
            long bytes,
            @Nullable Long totalBytes,
            long bytesPerSecond,
            @Nullable Long etaSeconds) {
        public static @Nullable ProgressJson of(@Nullable Progress progress) {
            return progress == null
                    ? null
                    : new ProgressJson(
                            progress.getBytes(),
                            progress.getTotalBytes(),
                            progress.getBytesPerSecond(),
                            progress.getEtaSeconds());
        }
    }

    public static InstanceJson of(InstanceStatus instance) {

        LastExit exit = instance.getLastExit();
        Saving delta = instance.getDelta();
        return new InstanceJson(
                instance.getWorkload(),
                instance.getReplica(),
                instance.getNode(),
                instance.getStage(),
                ProgressJson.of(instance.getProgress()),
                new TreeMap<>(instance.getAddresses()),
                instance.getSha256(),
                instance.getRestarts(),
                instance.getGeneration(),
                instance.getMessage(),
                instance.getHealthy(),
                instance.getServing(),
                instance.getWeight(),
                instance.getMovable(),
                instance.getJob(),
                instance.getRole(),
                instance.getErrorCode(),
                exit == null
                        ? null
                        : new LastExitJson(exit.getCode(), exit.getSignal(), exit.getReason(), exit.getAt()),
                instance.getCrashLooping(),
                instance.getVersion(),
                delta == null ? null : new SavingJson(delta.getBytes(), delta.getWholeBytes()));
    }
}
