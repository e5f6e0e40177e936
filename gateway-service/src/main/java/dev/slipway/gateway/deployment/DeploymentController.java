package dev.slipway.gateway.deployment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.stream.Streams;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.Durations;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

@Tag(name = "Deployments")
@RestController
@RequestMapping(path = "/v1/deployments", produces = APPLICATION_JSON_VALUE)
final class DeploymentController {

    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(30);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

    private final Deployments deployments;
    private final Environments environments;
    private final DeploymentAnswers answers;
    private final Requests requests;
    private final Streams streams;
    private final JsonMapper json;

    DeploymentController(
            Deployments deployments,
            Environments environments,
            DeploymentAnswers answers,
            Requests requests,
            Streams streams,
            JsonMapper json) {
        this.deployments = deployments;
        this.environments = environments;
        this.answers = answers;
        this.requests = requests;
        this.streams = streams;
        this.json = json;
    }

    @Operation(summary = "List deployments, newest first")
    @GetMapping
    Page<DeploymentJson> listDeployments(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(required = false) @Nullable String environment,
            @RequestParam(required = false) @Nullable String state,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ);
        DeploymentState wanted = state == null ? null : stateNamed(state);
        Paging paging = Paging.of(limit, cursor);
        Page<DeploymentStatus> page;
        if (environment != null) {
            page = deployments.page(caller.sees(environment) ? List.of(environment) : List.of(), wanted, paging);
        } else if (caller.seesEverything()) {
            page = deployments.page(wanted, paging);
        } else {
            page = deployments.page(environments.names(caller::sees), wanted, paging);
        }
        return page.map(deployment -> answers.showAtOnce(deployment, caller));
    }

    @Operation(summary = "Read a deployment, or wait until its revision is above `after`")
    @GetMapping("/{id}")
    CompletableFuture<DeploymentJson> getDeployment(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) @Nullable Long after,
            @RequestParam(required = false) @Nullable String wait) {
        if (after == null && wait != null) {
            throw ApiException.badParameter("wait", "expected `after` with it: the revision that is already known");
        }
        Duration patience = wait == null ? DEFAULT_WAIT : patience(wait);
        DeploymentStatus now = visible(id, caller);
        if (after == null || now.getRevision() > after) {
            return answers.show(now, caller);
        }
        return streams.poll(
                        caller,
                        Subject.Kind.DEPLOYMENT.named(id),
                        () -> visible(id, caller).getRevision() > after,
                        patience)
                .thenCompose(newer -> answers.show(visible(id, caller), caller));
    }

    @Operation(summary = "List a deployment's events, oldest first, or follow them as server-sent events")
    @GetMapping("/{id}/events")
    Page<EventJson> listEvents(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(defaultValue = Paging.MAX_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        return deployments
                .events(visible(id, caller).getId(), Paging.of(limit, cursor))
                .map(EventJson::of);
    }

    @ApiResponse(
            responseCode = "200",
            content = @Content(mediaType = MediaType.TEXT_EVENT_STREAM_VALUE, schema = @Schema(type = "string")))
    @GetMapping(path = "/{id}/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    void followEvents(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestHeader(name = "Last-Event-ID", defaultValue = "0") long lastEventId,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        var feed = new EventFeed(
                visible(id, caller).getId(),
                lastEventId,
                deployments,
                streams::wake,
                status -> answers.show(status, caller),
                json);
        streams.sendEvents(feed, caller, request, response);
    }

    @Operation(summary = "Cancel a deployment")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/{id}/cancel")
    ResponseEntity<DeploymentJson> cancelDeployment(
            @AuthenticationPrincipal Caller caller, @PathVariable String id, HttpServletRequest http) {
        caller.require(Permission.DEPLOY);
        DeploymentStatus deployment = visible(id, caller);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        if (!deployments.knowsCancel(submission.id())) {
            if (EndStates.contains(deployment.getState())) {
                throw ApiException.conflict("The deployment has already ended as " + deployment.getState() + ".");
            }
            requests.send(submission
                    .request(RequestKind.CANCEL, deployment.getEnvironment())
                    .setDeploymentId(id)
                    .build());
        }
        return answers.accepted(deployment, caller);
    }

    private DeploymentStatus visible(String id, Caller caller) {
        caller.require(Permission.READ);
        return deployments.get(id, caller::sees);
    }

    private static Duration patience(String wait) {
        Duration asked = Durations.parse(wait)
                .orElseThrow(() ->
                        ApiException.badParameter("wait", "expected a duration such as 30s and found '" + wait + "'"));
        return asked.compareTo(LONGEST_WAIT) < 0 ? asked : LONGEST_WAIT;
    }

    private static DeploymentState stateNamed(String name) {
        List<DeploymentState> states = Arrays.stream(DeploymentState.values())
                .filter(state -> state != DeploymentState.UNKNOWN)
                .toList();
        return states.stream()
                .filter(state -> state.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() ->
                        ApiException.badParameter("state", "expected one of " + states + " and found '" + name + "'"));
    }
}
