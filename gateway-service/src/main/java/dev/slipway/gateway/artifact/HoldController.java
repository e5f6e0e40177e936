package dev.slipway.gateway.artifact;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Artifacts")
@RestController
final class HoldController {

    record Resumed(List<Announcer.Redeployment> deployments) {}

    private final Environments environments;
    private final Requests requests;

    HoldController(Environments environments, Requests requests) {
        this.environments = environments;
        this.requests = requests;
    }

    @Operation(summary = "Lift the holds of a rollback, and deploy the last build of each artifact that was held")
    @PostMapping(path = "/v1/environments/{environment}/resume", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<Resumed> resumeEnvironment(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(submission, () -> submission.request(RequestKind.RESUME, environment))
                .thenApply(verdict -> new Resumed(verdict.getDeploymentIds().stream()
                        .map(id -> new Announcer.Redeployment(id, environment, null))
                        .toList()));
    }
}
