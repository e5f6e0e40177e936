package dev.slipway.gateway.environment;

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
import java.util.concurrent.CompletableFuture;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Environments")
@RestController
@RequestMapping(path = "/v1/environments/{environment}/volumes", produces = APPLICATION_JSON_VALUE)
final class VolumeController {

    private final Environments environments;
    private final Requests requests;

    VolumeController(Environments environments, Requests requests) {
        this.environments = environments;
        this.requests = requests;
    }

    @Operation(summary = "Give up a MISSING volume, so that its instance starts with an empty one")
    @PostMapping("/{workload}/{replica}/{name}/abandon")
    CompletableFuture<EnvironmentJson> abandonVolume(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String workload,
            @PathVariable int replica,
            @PathVariable String name,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(
                        submission,
                        () -> submission
                                .request(RequestKind.ABANDON_VOLUME, environment)
                                .setWorkloadName(workload)
                                .setReplica(replica)
                                .setVolumeName(name))
                .thenApply(verdict -> EnvironmentJson.of(environments.get(environment)));
    }
}
