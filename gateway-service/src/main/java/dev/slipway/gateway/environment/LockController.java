package dev.slipway.gateway.environment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Environments")
@RestController
@RequestMapping(path = "/v1/environments/{environment}/lock", produces = APPLICATION_JSON_VALUE)
final class LockController {
    private final Environments environments;
    private final Requests requests;

    LockController(Environments environments, Requests requests) {
        this.environments = environments;
        this.requests = requests;
    }

    @Operation(summary = "Refuse deployments and hold announcements, for the reason in `message`")
    @PutMapping
    CompletableFuture<EnvironmentJson> lockEnvironment(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(required = false) @Nullable String message,
            HttpServletRequest http) {
        return change(caller, environment, http, submission -> {
            if (!StringUtils.hasText(message)) {
                throw ApiException.badParameter("message", "expected the reason, which is shown to whoever is refused");
            }
            return submission.request(RequestKind.LOCK, environment, message);
        });
    }

    @Operation(summary = "Lift the lock, whoever has set it. Announcements that it has held are deployed")
    @DeleteMapping
    CompletableFuture<EnvironmentJson> unlockEnvironment(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, HttpServletRequest http) {
        return change(caller, environment, http, submission -> submission.request(RequestKind.UNLOCK, environment));
    }

    private CompletableFuture<EnvironmentJson> change(
            Caller caller, String environment, HttpServletRequest http, Function<Submission, Request.Builder> draft) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(submission, () -> draft.apply(submission))
                .thenApply(verdict -> EnvironmentJson.of(environments.get(environment)));
    }
}
