package dev.slipway.gateway.session;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.YamlBody;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.PlanSchema;
import dev.slipway.model.PlanTexts;
import dev.slipway.schemas.plan.PlanText;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.SessionView;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** What an editor needs besides a session: a text to start from, its faults, and its schema. */
@Tag(name = "Sessions")
@RestController
@RequestMapping(produces = APPLICATION_JSON_VALUE)
final class EditingController {

    /** @param version the one that it is, or that it is to be laid over */
    @Schema(name = "PlanText")
    record TextJson(long version, String text, List<String> variables, List<String> uploads) {}

    private static final String ENVIRONMENT = "/v1/environments/{environment}";

    /** How far back to look for the text of a workload that a merge has brought. */
    private static final int VERSIONS_ASKED = 10;

    private final Environments environments;
    private final Admission admission;

    EditingController(Environments environments, Admission admission) {
        this.environments = environments;
        this.admission = admission;
    }

    /** It needs no token, since editors send none. */
    @GetMapping("/plan.schema.json")
    String getPlanSchema() throws IOException {
        return PlanSchema.text();
    }

    @Operation(summary = "Find a plan's faults, without asking the orchestrator")
    @YamlBody
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @PostMapping(ENVIRONMENT + "/check")
    void checkPlan(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(required = false) @Nullable List<String> upload,
            @RequestParam(name = "var", required = false) @Nullable List<String> variables,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Admission.requireName("environment", environment);
        admission.plan(caller, environment, admission.body(http), upload, variables);
    }

    @Operation(summary = "Read a version's plan as its authors wrote it")
    @GetMapping(ENVIRONMENT + "/versions/{version}/text")
    TextJson getVersionText(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, @PathVariable long version) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        VersionView found = environments
                .version(environment, version)
                .orElseThrow(
                        () -> ApiException.notFound(environment + " has no version " + version + " in its history."));
        return textOf(declaredIn(found), null, version, environment, caller);
    }

    @Operation(summary = "Read a session's changes laid over the current version, as a text for a new session")
    @GetMapping(ENVIRONMENT + "/sessions/{session}/text")
    TextJson getSessionText(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String session,
            @RequestParam(defaultValue = "mine") String keep) {
        caller.require(Permission.DEPLOY, environment);
        if (!keep.matches("mine|theirs")) {
            throw ApiException.badParameter("keep", "expected 'mine' or 'theirs' and found '" + keep + "'");
        }
        SessionView draft = environments.session(environment, session);
        EnvironmentView now = environments.get(environment);
        long version = now.getStatus().getVersion();
        Optional<VersionView> base = environments.version(environment, draft.getBaseVersion());
        Map<String, Workload> mine = byName(draft.getPlan().getWorkloads());
        Map<String, Workload> theirs = byName(environments
                .version(environment, version)
                .filter(current -> now.getDeployed())
                .map(EditingController::declaredIn)
                .orElse(List.of()));
        List<Workload> merged = Stream.concat(mine.keySet().stream(), theirs.keySet().stream())
                .distinct()
                .flatMap(name -> {
                    boolean takesMine = draft.getConflicts().contains(name)
                            ? keep.equals("mine")
                            : !isAsIn(base, name, mine.get(name));
                    return Stream.ofNullable((takesMine ? mine : theirs).get(name));
                })
                .toList();
        return textOf(merged, draft.getPlan().getText(), version, environment, caller);
    }

    /** A text with overrides for an environment that the caller may not deploy is not theirs to read. */
    private TextJson textOf(
            List<Workload> wanted, @Nullable PlanText draft, long version, String environment, Caller caller) {
        PlanTexts texts = admission.texts(environment);
        Stream<PlanText> kept = LongStream.iterate(version, number -> number > 0, number -> number - 1)
                .limit(VERSIONS_ASKED)
                .boxed()
                .flatMap(number -> environments.version(environment, number).stream())
                .flatMap(each -> Stream.ofNullable(each.getPlan().getText()));
        PlanText text = texts.of(
                wanted,
                Stream.concat(Stream.ofNullable(draft), kept)
                        .distinct()
                        .filter(each -> texts.overriddenIn(each).stream().allMatch(caller::mayDeploy))
                        .toList());
        return new TextJson(version, text.getContent(), text.getVariables(), text.getUploads());
    }

    private static boolean isAsIn(Optional<VersionView> base, String name, @Nullable Workload mine) {
        List<Workload> forms = base.stream()
                .flatMap(version ->
                        Stream.concat(version.getPlan().getWorkloads().stream(), declaredIn(version).stream()))
                .filter(workload -> workload.getName().equals(name))
                .toList();
        return mine == null ? forms.isEmpty() : forms.stream().anyMatch(form -> PlanTexts.saysTheSame(mine, form));
    }

    private static List<Workload> declaredIn(VersionView version) {
        return PlanTexts.asDeclared(version.getPlan(), version.getDeclared());
    }

    private static Map<String, Workload> byName(List<Workload> workloads) {
        Map<String, Workload> named = new LinkedHashMap<>();
        workloads.forEach(workload -> named.put(workload.getName(), workload));
        return named;
    }
}
