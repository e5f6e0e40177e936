package dev.slipway.gateway.deployment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.http.YamlBody;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.Fault;
import dev.slipway.model.Parsed;
import dev.slipway.model.Remarks;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes that start a deployment of an environment. The orchestrator repeats their checks when its turn comes. */
@Tag(name = "Deployments")
@RestController
@RequestMapping(path = "/v1/environments/{environment}", produces = APPLICATION_JSON_VALUE)
final class RolloutController {

    @Schema(name = "Rollback")
    record RollbackJson(long version, @Nullable Boolean runJobs) {}

    private final Environments environments;
    private final Admission admission;
    private final Requests requests;
    private final DeploymentAnswers answers;

    RolloutController(Environments environments, Admission admission, Requests requests, DeploymentAnswers answers) {
        this.environments = environments;
        this.admission = admission;
        this.requests = requests;
        this.answers = answers;
    }

    @Operation(summary = "Deploy a plan, creating the environment if it is new")
    @YamlBody
    @StartsOrPreviews
    @PostMapping("/deployments")
    CompletableFuture<ResponseEntity<?>> deployPlan(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestParam(required = false) @Nullable Long baseVersion,
            @RequestParam(required = false) @Nullable String message,
            @RequestParam(defaultValue = "false") boolean refresh,
            @RequestParam(defaultValue = "false") boolean purge,
            @RequestParam(defaultValue = "false") boolean prepare,
            @RequestParam(required = false) @Nullable List<String> upload,
            @RequestParam(name = "var", required = false) @Nullable List<String> variables,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Admission.requireName("environment", environment);
        byte[] body = admission.body(http);
        List<String> remarks = new ArrayList<>();
        return answers.startOrPreview(
                caller,
                requests.begin(caller, http, body),
                dryRun,
                submission -> {
                    Parsed<Plan> parsed = admission.plan(caller, environment, body, upload, variables);
                    Plan plan = parsed.value();
                    if (dryRun) {
                        remarks.addAll(parsed.remarks());
                        remarks.addAll(Remarks.on(plan));
                    }
                    requireVersion(environment, baseVersion);
                    return submission
                            .request(RequestKind.DEPLOY, environment, message)
                            .setPlan(plan)
                            .setBaseVersion(baseVersion)
                            .setRefresh(refresh)
                            .setPurge(purge)
                            .setPrepare(prepare);
                },
                () -> remarks);
    }

    @Operation(summary = "Deploy an earlier version's plan, which makes a new version")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = RollbackJson.class)))
    @StartsOrPreviews
    @PostMapping("/rollback")
    CompletableFuture<ResponseEntity<?>> rollBack(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestParam(required = false) @Nullable Long baseVersion,
            @RequestParam(required = false) @Nullable String message,
            @RequestParam(defaultValue = "false") boolean purge,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        byte[] body = Bodies.read(http);
        return answers.startOrPreview(caller, requests.begin(caller, http, body), dryRun, submission -> {
            var fields = new JsonFields(body, List.of("version", "runJobs"));
            long version = fields.wholeNumber("version");
            boolean runJobs = fields.flag("runJobs");
            fields.check();
            admission.check(caller, environment, planToReturnTo(environment, version));
            requireVersion(environment, baseVersion);
            return submission
                    .request(dryRun ? RequestKind.PREVIEW_ROLLBACK : RequestKind.ROLLBACK, environment, message)
                    .setVersion(version)
                    .setBaseVersion(baseVersion)
                    .setRunJobs(runJobs)
                    .setPurge(purge);
        });
    }

    @Operation(summary = "Restart a workload's instances, a batch at a time")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/workloads/{workload}/restart")
    ResponseEntity<DeploymentJson> restartWorkload(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @RequestParam(required = false) @Nullable String message,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return answers.start(caller, submission, () -> {
            environments.deployed(environment, workload);
            return submission.request(RequestKind.RESTART, environment, message).setWorkloadName(workload);
        });
    }

    @Operation(summary = "Stop and remove everything in an environment")
    @StartsOrPreviews
    @DeleteMapping
    CompletableFuture<ResponseEntity<?>> deleteEnvironment(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestParam(required = false) @Nullable String message,
            @RequestParam(defaultValue = "false") boolean purge,
            @RequestParam(defaultValue = "false") boolean abandon,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        return answers.startOrPreview(
                caller,
                requests.begin(caller, http, Bodies.none(http)),
                dryRun,
                submission -> submission
                        .request(dryRun ? RequestKind.PREVIEW_DELETE : RequestKind.DELETE, environment, message)
                        .setPurge(purge)
                        .setAbandon(abandon));
    }

    private void requireVersion(String environment, @Nullable Long expected) {
        long found = environments
                .find(environment)
                .map(view -> view.getStatus().getVersion())
                .orElse(0L);
        if (expected != null && found != expected) {
            throw ApiException.conflict(
                    "Expected %s to be at version %d and found it at %d.".formatted(environment, expected, found));
        }
    }

    private Plan planToReturnTo(String environment, long version) {
        long current = environments.get(environment).getStatus().getVersion();
        String message =
                "%s has no version %d in its history; it is at version %d".formatted(environment, version, current);
        return environments
                .version(environment, version)
                .orElseThrow(() -> ApiException.invalid("body", List.of(new Fault("version", null, message))))
                .getPlan();
    }
}
