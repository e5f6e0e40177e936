package dev.slipway.gateway.session;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.deployment.DeploymentAnswers;
import dev.slipway.gateway.deployment.StartsOrPreviews;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.http.YamlBody;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.Remarks;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.view.SessionView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Sessions")
@RestController
@RequestMapping(path = "/v1/environments/{environment}/sessions", produces = APPLICATION_JSON_VALUE)
final class SessionController {

    private final Environments environments;
    private final SessionRules rules;
    private final Admission admission;
    private final Requests requests;
    private final DeploymentAnswers deployments;

    SessionController(
            Environments environments,
            SessionRules rules,
            Admission admission,
            Requests requests,
            DeploymentAnswers deployments) {
        this.environments = environments;
        this.rules = rules;
        this.admission = admission;
        this.requests = requests;
        this.deployments = deployments;
    }

    @Operation(summary = "Open a session on the current version")
    @ResponseStatus(HttpStatus.CREATED)
    @PostMapping
    CompletableFuture<ResponseEntity<SessionJson>> openSession(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(submission, () -> {
                    rules.requireRoom(environment);
                    return submission.request(RequestKind.OPEN_SESSION, environment);
                })
                .thenApply(verdict -> ResponseEntity.created(
                                URI.create("/v1/environments/" + environment + "/sessions/" + submission.id()))
                        .body(getSession(caller, environment, submission.id())));
    }

    @Operation(summary = "List the open sessions")
    @GetMapping
    Page<SessionJson> listSessions(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ, environment);
        return environments
                .openSessions(environment, Paging.of(limit, cursor))
                .map(session -> show(session, environment, caller));
    }

    @Operation(summary = "Read a session")
    @GetMapping("/{session}")
    SessionJson getSession(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, @PathVariable String session) {
        caller.require(Permission.READ, environment);
        return show(environments.session(environment, session), environment, caller);
    }

    @Operation(summary = "Discard a session")
    @DeleteMapping("/{session}")
    CompletableFuture<SessionJson> discardSession(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String session,
            HttpServletRequest http) {
        return new Edit(caller, environment, session, http)
                .send(RequestKind.DISCARD_SESSION, Bodies.none(http), request -> request);
    }

    @Operation(summary = "Add or replace one workload")
    @YamlBody
    @PutMapping("/{session}/workloads/{workload}")
    CompletableFuture<SessionJson> putWorkload(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String session,
            @PathVariable String workload,
            @RequestParam(required = false) @Nullable List<String> upload,
            @RequestParam(name = "var", required = false) @Nullable List<String> variables,
            HttpServletRequest http) {
        var edit = new Edit(caller, environment, session, http);
        byte[] body = admission.body(http);
        return edit.send(
                RequestKind.PUT_WORKLOAD,
                body,
                request -> request.setWorkload(
                        admission.workload(caller, environment, workload, body, upload, variables)));
    }

    @Operation(summary = "Remove one workload")
    @DeleteMapping("/{session}/workloads/{workload}")
    CompletableFuture<SessionJson> removeWorkload(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String session,
            @PathVariable String workload,
            HttpServletRequest http) {
        return new Edit(caller, environment, session, http)
                .send(RequestKind.REMOVE_WORKLOAD, Bodies.none(http), request -> request.setWorkloadName(workload));
    }

    @Operation(summary = "Replace the whole plan")
    @YamlBody
    @PutMapping("/{session}/plan")
    CompletableFuture<SessionJson> putPlan(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String session,
            @RequestParam(required = false) @Nullable List<String> upload,
            @RequestParam(name = "var", required = false) @Nullable List<String> variables,
            HttpServletRequest http) {
        var edit = new Edit(caller, environment, session, http);
        byte[] body = admission.body(http);
        return edit.send(
                RequestKind.PUT_PLAN,
                body,
                request -> request.setPlan(admission
                        .plan(caller, environment, body, upload, variables)
                        .value()));
    }

    @Operation(summary = "Deploy a session's changes, merged into the current version")
    @StartsOrPreviews
    @PostMapping("/{session}/deploy")
    CompletableFuture<ResponseEntity<?>> deploySession(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String session,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestParam(required = false) @Nullable String message,
            @RequestParam(defaultValue = "false") boolean refresh,
            @RequestParam(defaultValue = "false") boolean purge,
            @RequestParam(defaultValue = "false") boolean prepare,
            HttpServletRequest http) {
        if (dryRun) {
            caller.require(Permission.DEPLOY, environment);
        } else {
            rules.requireOwner(caller, environment, session);
        }
        return deployments.startOrPreview(
                caller,
                requests.begin(caller, http, Bodies.none(http)),
                dryRun,
                submission -> {
                    rules.requireDeployable(caller, environment, session);
                    return submission
                            .request(RequestKind.DEPLOY_SESSION, environment, message)
                            .setSessionId(session)
                            .setRefresh(refresh)
                            .setPurge(purge)
                            .setPrepare(prepare);
                },
                () -> Remarks.on(environments.session(environment, session).getPlan()));
    }

    private SessionJson show(SessionView session, String environment, Caller caller) {
        return SessionJson.of(
                session, RivalChange.of(session, environment, environments), caller.mayDeploy(environment));
    }

    /** A change that this caller may make to a session. It is answered with the session as the change left it. */
    private final class Edit {

        private final Caller caller;
        private final String environment;
        private final String session;
        private final HttpServletRequest http;

        Edit(Caller caller, String environment, String session, HttpServletRequest http) {
            rules.requireOwner(caller, environment, session);
            this.caller = caller;
            this.environment = environment;
            this.session = session;
            this.http = http;
        }

        CompletableFuture<SessionJson> send(RequestKind kind, byte[] body, UnaryOperator<Request.Builder> change) {
            Submission submission = requests.begin(caller, http, body);
            return requests.ask(
                            submission,
                            () -> change.apply(
                                    submission.request(kind, environment).setSessionId(session)))
                    .thenApply(verdict -> getSession(caller, environment, session));
        }
    }
}
