package dev.slipway.gateway.deployment;

import static java.util.Objects.requireNonNull;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.delta.Forecasts;
import dev.slipway.gateway.log.Logs;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Shows deployments to a caller: with the last output of what failed, if the caller may read output. */
@Component
public final class DeploymentAnswers {

    /** Any other failure comes before there is output to wait for. */
    private static final Set<ErrorCode> AFTER_A_START =
            Set.of(ErrorCode.EXITED, ErrorCode.UNHEALTHY, ErrorCode.START_FAILED, ErrorCode.BUILD_FAILED);

    private final Requests requests;
    private final Logs logs;
    private final Forecasts forecasts;

    DeploymentAnswers(Requests requests, Logs logs, Forecasts forecasts) {
        this.forecasts = forecasts;
        this.requests = requests;
        this.logs = logs;
    }

    /** 202, once Kafka has the request. */
    public ResponseEntity<DeploymentJson> start(Caller caller, Submission submission, Supplier<Request.Builder> draft) {
        return accepted(requests.deploy(submission, draft), caller);
    }

    /** As {@link #start}, or for a dry run 200 with the orchestrator's preview. */
    public CompletableFuture<ResponseEntity<?>> startOrPreview(
            Caller caller, Submission submission, boolean dryRun, Function<Submission, Request.Builder> draft) {
        return startOrPreview(caller, submission, dryRun, draft, List::of);
    }

    /** @param remarks on the plan, for a dry run. They are asked for after the draft */
    public CompletableFuture<ResponseEntity<?>> startOrPreview(
            Caller caller,
            Submission submission,
            boolean dryRun,
            Function<Submission, Request.Builder> draft,
            Supplier<List<String>> remarks) {
        if (!dryRun) {
            return CompletableFuture.completedFuture(start(caller, submission, () -> draft.apply(submission)));
        }
        // An ID of its own, or the orchestrator would ignore the real request that follows with the same key.
        Submission trial = submission.part("dry-run");
        Supplier<Request.Builder> request =
                SingletonSupplier.of(() -> draft.apply(trial).setDryRun(true))::obtain;
        return requests.ask(trial, request)
                .thenCompose(verdict -> forecasts
                        .of(request.get().build())
                        .thenApply(deltas -> ResponseEntity.ok(
                                PreviewJson.of(requireNonNull(verdict.getPreview()), remarks.get(), deltas))));
    }

    ResponseEntity<DeploymentJson> accepted(DeploymentStatus deployment, Caller caller) {
        return ResponseEntity.accepted()
                .location(URI.create("/v1/deployments/" + deployment.getId()))
                .body(show(deployment, caller).join());
    }

    /** Output travels on a topic of its own, so it may come a few seconds later. No thread waits for it. */
    CompletableFuture<DeploymentJson> show(DeploymentStatus deployment, Caller caller) {
        boolean lacksOutput = failedGeneration(deployment, caller)
                .filter(failed -> logs.lastOutput(deployment, failed).isEmpty())
                .isPresent();
        return lacksOutput
                ? logs.startCatchingUp().thenApply(freshness -> showAtOnce(deployment, caller))
                : CompletableFuture.completedFuture(showAtOnce(deployment, caller));
    }

    DeploymentJson showAtOnce(DeploymentStatus deployment, Caller caller) {
        List<String> output = failedGeneration(deployment, caller)
                .map(failed -> logs.lastOutput(deployment, failed))
                .orElse(List.of());
        return DeploymentJson.of(deployment, output);
    }

    private static Optional<Long> failedGeneration(DeploymentStatus deployment, Caller caller) {
        return Optional.ofNullable(deployment.getError())
                .filter(failure -> caller.mayDeploy(deployment.getEnvironment()))
                .filter(failure -> AFTER_A_START.contains(failure.getCode()))
                .map(Failure::getGeneration);
    }
}
