package dev.slipway.gateway.deployment;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.Fault;
import dev.slipway.model.Names;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.VersionRef;
import dev.slipway.schemas.view.EnvironmentView;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Deployments")
@RestController
final class PromotionController {
    /** @param version null for the one in force */
    @Schema(name = "Promotion")
    record PromotionJson(String from, @Nullable Long version) {}

    private final Environments environments;
    private final Requests requests;
    private final DeploymentAnswers answers;

    PromotionController(Environments environments, Requests requests, DeploymentAnswers answers) {
        this.environments = environments;
        this.requests = requests;
        this.answers = answers;
    }

    @Operation(summary = "Deploy the builds of another environment's version, with this one's own settings")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = PromotionJson.class)))
    @StartsOrPreviews
    @PostMapping(path = "/v1/environments/{environment}/promotions", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<ResponseEntity<?>> promote(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestParam(required = false) @Nullable String message,
            @RequestParam(defaultValue = "false") boolean prepare,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        if (environments.find(environment).isEmpty()) {
            throw ApiException.notFound("There is no environment named " + environment
                    + ". Deploy the plan there first, since a promotion brings only builds.");
        }
        byte[] body = Bodies.read(http);
        return answers.startOrPreview(caller, requests.begin(caller, http, body), dryRun, submission -> {
            var fields = new JsonFields(body, List.of("from", "version"));
            var asked = new PromotionJson(
                    fields.text("from", Names.DNS_LABEL, "an environment's name"),
                    fields.has("version") ? fields.wholeNumber("version") : null);
            fields.check();
            // The target gets that version's content and sources, which only its deployers may have.
            caller.require(Permission.DEPLOY, asked.from());
            VersionView version = versionOf(asked, environment);
            return submission
                    .request(RequestKind.PROMOTE, environment, message)
                    .setPromotedFrom(new VersionRef(asked.from(), version.getVersion()))
                    .setPlan(buildsOf(version.getPlan()))
                    .setPrepare(prepare);
        });
    }

    private VersionView versionOf(PromotionJson asked, String target) {
        EnvironmentView source = environments.get(asked.from());
        long current = source.getStatus().getVersion();
        if (asked.from().equals(target)) {
            throw invalid("from", "expected another environment; to return to an earlier version, roll back");
        } else if (asked.version() == null && !source.getDeployed()) {
            throw ApiException.conflict(asked.from() + " has no version in force.");
        }
        long number = requireNonNullElse(asked.version(), current);
        return environments
                .version(asked.from(), number)
                .orElseThrow(() -> invalid(
                        "version",
                        "%s has no version %d in its history; it is at version %d"
                                .formatted(asked.from(), number, current)));
    }

    private static ApiException invalid(String field, String message) {
        return ApiException.invalid("body", List.of(new Fault(field, null, message)));
    }

    /** None of its settings leaves the source. */
    private static Plan buildsOf(Plan plan) {
        return new Plan(
                plan.getWorkloads().stream()
                        .filter(workload -> workload.getArtifact() != null)
                        .map(workload -> Workload.newBuilder()
                                .setName(workload.getName())
                                .setType(workload.getType())
                                .setArtifact(workload.getArtifact())
                                .build())
                        .toList(),
                null);
    }
}
