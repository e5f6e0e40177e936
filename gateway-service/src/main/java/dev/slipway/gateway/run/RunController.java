package dev.slipway.gateway.run;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.copy.Subject;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.stream.Streams;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Runs;
import dev.slipway.model.Durations;
import dev.slipway.model.Names;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Runs")
@RestController
@RequestMapping(path = "/v1", produces = APPLICATION_JSON_VALUE)
final class RunController {
    /** @param command null for a job's own */
    record NewRun(
            String workload,
            @Nullable List<String> command,
            @Nullable String timeout) {}

    @Schema(name = "Schedule")
    record ScheduleJson(String workload, String cron, String timeZone, Overlap overlap, Instant nextAt) {}

    private static final Pattern WORD = Pattern.compile("[^\\x00\\p{Cs}]*");
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(365);

    private final Runs runs;
    private final Environments environments;
    private final Requests requests;
    private final Streams streams;

    RunController(Runs runs, Environments environments, Requests requests, Streams streams) {
        this.runs = runs;
        this.environments = environments;
        this.requests = requests;
        this.streams = streams;
    }

    @Operation(summary = "Run a job, or a command in a new instance of a workload. It makes no version")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewRun.class)))
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/environments/{environment}/runs")
    CompletableFuture<ResponseEntity<RunJson>> startRun(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        String id = submission.id();
        return requests.ask(submission, () -> draft(submission, environment, body))
                .thenCompose(verdict -> streams.await(
                        Subject.Kind.RUN.named(id), () -> runs.find(id).isPresent(), LONGEST_WAIT))
                .thenApply(shown -> ResponseEntity.accepted()
                        .location(URI.create("/v1/runs/" + id))
                        .body(show(id, caller)));
    }

    @Operation(summary = "List an environment's runs, newest first")
    @GetMapping("/environments/{environment}/runs")
    Page<RunJson> listRuns(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(required = false) @Nullable String workload,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ, environment);
        environments.requireKnown(environment);
        return runs.page(environment, workload, Paging.of(limit, cursor)).map(run -> RunJson.of(run, caller));
    }

    @Operation(summary = "List an environment's schedules, each with its next instant")
    @GetMapping("/environments/{environment}/schedules")
    Page<ScheduleJson> listSchedules(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.READ, environment);
        environments.requireKnown(environment);
        return runs.schedules(environment, Paging.of(limit, cursor))
                .map(view -> new ScheduleJson(
                        view.getWorkload(),
                        view.getSchedule().getCron(),
                        view.getSchedule().getTimeZone(),
                        view.getSchedule().getOverlap(),
                        view.getNextAt()));
    }

    @Operation(summary = "Read a run, or wait up to 30 seconds until its revision is above `after`")
    @GetMapping("/runs/{id}")
    CompletableFuture<RunJson> getRun(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String id,
            @RequestParam(required = false) @Nullable Long after) {
        RunJson now = show(id, caller);
        return after == null || now.revision() > after
                ? CompletableFuture.completedFuture(now)
                : streams.poll(
                                caller,
                                Subject.Kind.RUN.named(id),
                                () -> show(id, caller).revision() > after,
                                LONGEST_WAIT)
                        .thenApply(newer -> show(id, caller));
    }

    @Operation(summary = "Cancel a run")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/runs/{id}/cancel")
    CompletableFuture<RunJson> cancelRun(
            @AuthenticationPrincipal Caller caller, @PathVariable String id, HttpServletRequest http) {
        caller.require(Permission.DEPLOY);
        String environment = show(id, caller).environment();
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(
                        submission,
                        () -> submission
                                .request(RequestKind.CANCEL_RUN, environment)
                                .setRunId(id))
                .thenApply(verdict -> show(id, caller));
    }

    private Request.Builder draft(Submission submission, String environment, byte[] body) {
        var fields = new JsonFields(body, List.of("workload", "command", "timeout"));
        String workload = fields.text("workload", Names.DNS_LABEL, "a workload's name");
        List<String> command = fields.has("command") ? fields.texts("command", WORD, "a word") : List.of();
        Optional<Duration> timeout = fields.optionalText("timeout", WORD, "a duration")
                .flatMap(Durations::parse)
                .filter(limit -> limit.toMillis() > 0 && limit.compareTo(LONGEST_TIMEOUT) <= 0);
        if (fields.has("timeout") && timeout.isEmpty()) {
            fields.fault("timeout", "expected a duration such as 90s or 2h, of at most a year");
        }
        if (!command.isEmpty() && command.get(0).isBlank()) {
            fields.fault("command[0]", "expected the program to run, found empty text");
        }
        if (command.stream().anyMatch(word -> !SecretNames.in(word).isEmpty())) {
            fields.fault("command", "a secret would show in the list of processes; put it into the workload's 'env'");
        }
        fields.check();
        environments.deployed(environment, workload);
        return submission
                .request(RequestKind.RUN, environment)
                .setWorkloadName(workload)
                .setCommand(command)
                .setTimeoutMillis(timeout.map(Duration::toMillis).orElse(null));
    }

    private RunJson show(String id, Caller caller) {
        caller.require(Permission.READ);
        return RunJson.of(runs.get(id, caller::sees), caller);
    }
}
