package dev.slipway.gateway.run;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.deployment.DeploymentJson;
import dev.slipway.gateway.deployment.InstanceJson;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.RunState;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.view.RunView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

@Schema(name = "Run")
record RunJson(
        String id,
        String environment,
        String workload,
        String actor,
        Instant createdAt,
        @Nullable Instant scheduledFor,
        long revision,
        RunState state,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Long version,
        @Nullable String node,
        List<StageTimeJson> stages,
        @Nullable String message,
        InstanceJson.@Nullable ProgressJson progress,
        int retries,
        @Nullable Integer exitCode,
        DeploymentJson.@Nullable ErrorJson error,

        @Schema(description = "Empty for a job's own, and for a caller who may not deploy")
        List<String> command) {

    @Schema(name = "StageTime")
    record StageTimeJson(Stage stage, Instant at) {}

    static RunJson of(RunView view, Caller caller) {
        RunStatus run = view.getStatus();
        Failure failure = run.getError();
        return new RunJson(
                run.getId(),
                run.getEnvironment(),
                run.getWorkload(),
                run.getActor(),
                run.getCreatedAt(),
                run.getScheduledFor(),
                run.getRevision(),
                run.getState(),
                run.getStartedAt(),
                run.getFinishedAt(),
                run.getVersion(),
                run.getNode(),
                run.getStages().stream()
                        .map(stage -> new StageTimeJson(stage.getStage(), stage.getAt()))
                        .toList(),
                run.getMessage(),
                InstanceJson.ProgressJson.of(run.getProgress()),
                run.getRetries(),
                run.getExitCode(),
                failure == null ? null : DeploymentJson.ErrorJson.of(failure, List.of()),
                caller.mayDeploy(run.getEnvironment()) ? view.getCommand() : List.of());
    }
}
