package dev.slipway.gateway.deployment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.settings.GatewaySettings;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Deployments")
@RestController
final class ScaleController {
    record NewScale(int replicas) {}

    private final Environments environments;
    private final Requests requests;
    private final DeploymentAnswers answers;
    private final int mostInstances;

    ScaleController(Environments environments, Requests requests, DeploymentAnswers answers, GatewaySettings settings) {
        this.environments = environments;
        this.requests = requests;
        this.answers = answers;
        this.mostInstances = settings.limits().instances();
    }

    @Operation(
            summary =
                    "Set a service's replicas and touch nothing else. It lasts until the plan's own `replicas` changes")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewScale.class)))
    @StartsOrPreviews
    @PutMapping(path = "/v1/environments/{environment}/workloads/{workload}/scale", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<ResponseEntity<?>> scaleWorkload(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestParam(required = false) @Nullable String message,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        byte[] body = Bodies.read(http);
        return answers.startOrPreview(caller, requests.begin(caller, http, body), dryRun, submission -> {
            requireScalable(environments.deployed(environment, workload));
            var fields = new JsonFields(body, List.of("replicas"));
            long replicas = fields.wholeNumber("replicas");
            long room = roomFor(workload, environment);
            if (replicas > room) {
                fields.fault(
                        "replicas",
                        "expected at most %d, since an environment has at most %d instances, and found %d"
                                .formatted(room, mostInstances, replicas));
            }
            fields.check();
            return submission
                    .request(RequestKind.SCALE, environment, message)
                    .setWorkloadName(workload)
                    .setReplicas((int) replicas);
        });
    }

    private static void requireScalable(Workload workload) {
        if (workload.getLifecycle() == Lifecycle.JOB) {
            throw ApiException.conflict(workload.getName() + " is a job, and only a service can be scaled.");
        } else if (workload.getEveryNode()) {
            throw ApiException.conflict(
                    workload.getName() + " has 'replicas: all', so the nodes decide how many it has.");
        }
    }

    /** What it has now always fits, since the limit may have been lowered. */
    private long roomFor(String workload, String environment) {
        Map<String, Integer> replicas = new HashMap<>();
        environments.deployed(environment).forEach(each -> replicas.put(each.getName(), each.getReplicas()));
        environments
                .get(environment)
                .getStatus()
                .getScales()
                .forEach(scale -> replicas.put(scale.getWorkload(), scale.getReplicas()));
        return replicas.getOrDefault(workload, 0)
                + Math.max(
                        0,
                        mostInstances
                                - replicas.values().stream()
                                        .mapToLong(Integer::longValue)
                                        .sum());
    }
}
