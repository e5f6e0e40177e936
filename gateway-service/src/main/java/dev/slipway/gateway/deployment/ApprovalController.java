package dev.slipway.gateway.deployment;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Deployments")
@RestController
final class ApprovalController {
    private final Deployments deployments;
    private final DeploymentAnswers answers;
    private final Requests requests;

    ApprovalController(Deployments deployments, DeploymentAnswers answers, Requests requests) {
        this.deployments = deployments;
        this.answers = answers;
        this.requests = requests;
    }

    @Operation(summary = "Let a deployment pass the checkpoint at which it awaits approval, or cut its bake short")
    @PostMapping(path = "/v1/deployments/{id}/approve", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<DeploymentJson> approveDeployment(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) @Nullable Integer checkpoint,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY);
        DeploymentStatus seen = deployments.get(id, caller::sees);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(submission, () -> {
                    if (EndStates.contains(seen.getState())) {
                        throw ApiException.conflict("The deployment has already ended as " + seen.getState() + ".");
                    }
                    return submission
                            .request(RequestKind.APPROVE, seen.getEnvironment())
                            .setDeploymentId(id)
                            .setCheckpoint(requireNonNullElse(checkpoint, seen.getCheckpointsPassed() + 1));
                })
                .thenCompose(verdict -> answers.show(deployments.get(id, caller::sees), caller));
    }
}
