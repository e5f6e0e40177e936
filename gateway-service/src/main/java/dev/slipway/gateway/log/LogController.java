package dev.slipway.gateway.log;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Problems;
import dev.slipway.gateway.stream.Streams;
import dev.slipway.gateway.view.Deployments;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Runs;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EndStates;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.view.DeploymentView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Logs")
@RestController
@ApiResponse(
        responseCode = "200",
        description = "Lines, oldest first",
        content = {
            @Content(mediaType = MediaType.TEXT_PLAIN_VALUE, schema = @Schema(type = "string")),
            @Content(mediaType = MediaType.APPLICATION_NDJSON_VALUE, schema = @Schema(type = "string"))
        })
final class LogController {

    private final Logs logs;
    private final Deployments deployments;
    private final Environments environments;
    private final Runs runs;
    private final Streams streams;

    LogController(Logs logs, Deployments deployments, Environments environments, Runs runs, Streams streams) {
        this.runs = runs;
        this.logs = logs;
        this.deployments = deployments;
        this.environments = environments;
        this.streams = streams;
    }

    @Operation(summary = "What the nodes did for a deployment, and what its instances printed")
    @GetMapping("/v1/deployments/{id}/logs")
    void getDeploymentLogs(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) @Nullable String workload,
            @RequestParam(required = false) @Nullable Integer replica,
            @RequestParam(defaultValue = "") String search,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable String before,
            @RequestParam(required = false) @Nullable Integer tail,
            @RequestParam(defaultValue = "text") String format,
            @RequestParam(defaultValue = "false") boolean follow,
            @RequestParam(defaultValue = "false") boolean heartbeat,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        caller.require(Permission.DEPLOY);
        String environment = deployments.get(id, caller::sees).getEnvironment();
        var query = LogQuery.of(search, after, before, tail, format, follow);
        LogFeed feed = feed(
                environment,
                instances(workload, replica).and(key -> key.deploymentId().equals(id)),
                query,
                response);
        if (follow) {
            List<Subject> subjects = List.of(
                    Subject.Kind.LOGS.named(environment),
                    Subject.Kind.ENVIRONMENT.named(environment),
                    Subject.Kind.DEPLOYMENT.named(id));
            feed.follow(subjects, logs.hasAllOf(() -> hasFallenSilent(id), Subject.Kind.DEPLOYMENT.named(id)));
        }
        streams.sendLines(feed, query.format().mediaType(), follow && heartbeat, caller, request, response);
    }

    @Operation(summary = "The same for a run")
    @GetMapping("/v1/runs/{id}/logs")
    void getRunLogs(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(defaultValue = "") String search,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable String before,
            @RequestParam(required = false) @Nullable Integer tail,
            @RequestParam(defaultValue = "text") String format,
            @RequestParam(defaultValue = "false") boolean follow,
            @RequestParam(defaultValue = "false") boolean heartbeat,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        caller.require(Permission.DEPLOY);
        String environment = runs.get(id, caller::sees).getStatus().getEnvironment();
        var query = LogQuery.of(search, after, before, tail, format, follow);
        LogFeed feed = feed(environment, key -> key.deploymentId().equals(id), query, response);
        if (follow) {
            Subject run = Subject.Kind.RUN.named(id);
            feed.follow(
                    List.of(Subject.Kind.LOGS.named(environment), run),
                    logs.hasAllOf(
                            () -> runs.find(id)
                                    .filter(found -> found.getStatus().getFinishedAt() == null)
                                    .isEmpty(),
                            run));
        }
        streams.sendLines(feed, query.format().mediaType(), follow && heartbeat, caller, request, response);
    }

    @Operation(summary = "The same for all of an environment")
    @GetMapping("/v1/environments/{environment}/logs")
    void getEnvironmentLogs(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(required = false) @Nullable String workload,
            @RequestParam(required = false) @Nullable Integer replica,
            @RequestParam(defaultValue = "") String search,
            @RequestParam(required = false) @Nullable String after,
            @RequestParam(required = false) @Nullable String before,
            @RequestParam(required = false) @Nullable Integer tail,
            @RequestParam(defaultValue = "text") String format,
            @RequestParam(defaultValue = "false") boolean follow,
            @RequestParam(defaultValue = "false") boolean heartbeat,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        var query = LogQuery.of(search, after, before, tail, format, follow);
        LogFeed feed = feed(environment, instances(workload, replica), query, response);
        if (follow) {
            feed.follow(List.of(Subject.Kind.LOGS.named(environment)), () -> false);
        }
        streams.sendLines(feed, query.format().mediaType(), follow && heartbeat, caller, request, response);
    }

    private LogFeed feed(String environment, Predicate<LogKey> wanted, LogQuery query, HttpServletResponse response) {
        Freshness freshness = logs.catchUp();
        if (freshness == Freshness.BEHIND) {
            throw ApiException.unavailable("This gateway has not caught up with the logs yet.");
        }
        if (freshness == Freshness.STALE) {
            response.setHeader(Problems.STALE_HEADER, "true");
        }
        return new LogFeed(logs.store(), environment, wanted, query);
    }

    /** Whether it has ended and nothing that it started is still running. */
    private boolean hasFallenSilent(String id) {
        DeploymentStatus deployment =
                deployments.find(id).map(DeploymentView::getStatus).orElse(null);
        if (deployment == null) {
            return true;
        }
        if (!EndStates.contains(deployment.getState())) {
            return false;
        }
        Set<Long> started = deployment.getInstances().stream()
                .filter(instance -> instance.getRole() != Role.KEPT)
                .flatMap(instance -> Stream.ofNullable(instance.getGeneration()))
                .collect(Collectors.toSet());
        return environments.find(deployment.getEnvironment()).stream()
                .flatMap(environment -> environment.getStatus().getInstances().stream())
                .noneMatch(instance ->
                        instance.getStage() != Stage.COMPLETED && started.contains(instance.getGeneration()));
    }

    private static Predicate<LogKey> instances(@Nullable String workload, @Nullable Integer replica) {
        LogQuery.requireNotNegative("replica", replica);
        return key ->
                (workload == null || workload.equals(key.workload())) && (replica == null || replica == key.replica());
    }
}
