package dev.slipway.gateway.environment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.hot.HotTemplate;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Environments")
@RestController
@RequestMapping(path = "/v1/environments", produces = APPLICATION_JSON_VALUE)
final class EnvironmentController {

    private final Environments environments;
    private final Requests requests;

    EnvironmentController(Environments environments, Requests requests) {
        this.environments = environments;
        this.requests = requests;
    }

    @Operation(summary = "List environments by name")
    @GetMapping
    Page<EnvironmentJson> listEnvironments(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ);
        return environments.page(caller::sees, Paging.of(limit, cursor)).map(EnvironmentJson::of);
    }

    @Operation(summary = "Read an environment")
    @GetMapping("/{environment}")
    EnvironmentJson getEnvironment(@AuthenticationPrincipal Caller caller, @PathVariable String environment) {
        caller.require(Permission.READ, environment);
        return EnvironmentJson.of(environments.get(environment));
    }

    @Operation(summary = "Create an empty environment")
    @ApiResponse(responseCode = "201", description = "It is new")
    @ApiResponse(responseCode = "200", description = "It was there already")
    @PutMapping("/{environment}")
    CompletableFuture<ResponseEntity<EnvironmentJson>> createEnvironment(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Admission.requireName("environment", environment);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(submission, () -> submission.request(RequestKind.CREATE_ENVIRONMENT, environment))
                .thenApply(verdict -> (verdict.getCreated()
                                ? ResponseEntity.created(URI.create("/v1/environments/" + environment))
                                : ResponseEntity.ok())
                        .body(EnvironmentJson.of(environments.get(environment))));
    }

    @Operation(summary = "List an environment's versions, newest first")
    @GetMapping("/{environment}/versions")
    Page<VersionJson> listVersions(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ, environment);
        environments.requireKnown(environment);
        return environments
                .versions(environment, Paging.of(limit, cursor))
                .map(version -> show(version, environment, caller));
    }

    @Operation(summary = "Read a version, with its digests pinned; or with format=hot, its VMs as a template for Heat")
    @ApiResponse(
            responseCode = "200",
            description = "OK",
            content = @Content(schema = @Schema(implementation = VersionJson.class)))
    @GetMapping("/{environment}/versions/{version}")
    Object getVersion(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable long version,
            @RequestParam(required = false) @Nullable String format) {
        if (format != null && !format.equalsIgnoreCase("hot")) {
            throw ApiException.badParameter("format", "expected 'hot' and found '" + format + "'");
        }
        caller.require(format == null ? Permission.READ : Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        VersionView found = environments
                .version(environment, version)
                .orElseThrow(
                        () -> ApiException.notFound(environment + " has no version " + version + " in its history."));
        return format == null
                ? show(found, environment, caller)
                : HotTemplate.of(environment, version, found.getPlan());
    }

    private VersionJson show(VersionView version, String environment, Caller caller) {
        return VersionJson.of(
                version,
                caller.mayDeploy(environment),
                environments.promotionsOf(environment, version.getVersion()).stream()
                        .filter(to -> caller.sees(to.getEnvironment()))
                        .toList());
    }
}
