package dev.slipway.gateway.deployment;

import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.RollbackOutcome;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(name = "Deployment")
public record DeploymentJson(
        String id,
        String environment,
        DeploymentKind kind,
        String actor,
        @Nullable String message,
        @Nullable Long version,
        DeploymentState state,
        long revision,
        int percent,
        @Nullable Integer queuePosition,
        Instant createdAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable ErrorJson error,
        @Nullable RollbackOutcome rollback,
        List<String> unconfirmedNodes,
        List<InstanceJson> instances,
        @Nullable String sessionId,
        List<VolumeJson> purgedVolumes,
        List<VolumeJson> keptVolumes,
        List<String> pendingNodes,
        List<String> skippedJobs,
        List<String> jobsNotUndone,
        @Nullable Awaiting awaiting,
        @Nullable CheckpointJson checkpoint,
        int checkpointsPassed,
        List<TrafficJson> traffic,
        @Nullable VersionRefJson promotedFrom,
        @Nullable TransferJson transfer) {

    @Schema(name = "Failure")
    public record ErrorJson(
            ErrorCode code,
            String message,
            @Nullable String workload,
            @Nullable Integer replica,
            @Nullable String node,
            @Nullable Long generation) {

        public static ErrorJson of(Failure failure, List<String> output) {
            String message = output.isEmpty()
                    ? failure.getMessage()
                    : failure.getMessage() + "\nLast output:\n" + String.join("\n", output);
            return new ErrorJson(
                    failure.getCode(),
                    message,
                    failure.getWorkload(),
                    failure.getReplica(),
                    failure.getNode(),
                    failure.getGeneration());
        }
    }

    static DeploymentJson of(DeploymentStatus deployment, List<String> lastOutput) {
        Failure failure = deployment.getError();
        return new DeploymentJson(
                deployment.getId(),
                deployment.getEnvironment(),
                deployment.getKind(),
                deployment.getActor(),
                deployment.getMessage(),
                deployment.getVersion(),
                deployment.getState(),
                deployment.getRevision(),
                deployment.getPercent(),
                deployment.getQueuePosition(),
                deployment.getCreatedAt(),
                deployment.getStartedAt(),
                deployment.getFinishedAt(),
                failure == null ? null : ErrorJson.of(failure, lastOutput),
                deployment.getRollback(),
                deployment.getUnconfirmedNodes(),
                deployment.getInstances().stream().map(InstanceJson::of).toList(),
                deployment.getSessionId(),
                VolumeJson.of(deployment.getPurgedVolumes()),
                VolumeJson.of(deployment.getKeptVolumes()),
                deployment.getPendingNodes(),
                deployment.getSkippedJobs(),
                deployment.getJobsNotUndone(),
                deployment.getAwaiting(),
                CheckpointJson.of(deployment.getCheckpoint()),
                deployment.getCheckpointsPassed(),
                deployment.getTraffic().stream().map(TrafficJson::of).toList(),
                VersionRefJson.of(deployment.getPromotedFrom()),
                TransferJson.of(deployment.getTransfer()));
    }
}
