package dev.slipway.gateway.artifact;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.http.YamlBody;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.model.Suggestions;
import dev.slipway.schemas.request.Announcement;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Artifacts")
@RestController
final class AnnouncementController {

    /** @param suggestion if nothing follows the name, the nearest one that an environment of the caller's does */
    record Announced(
            List<Announcer.Redeployment> deployments,
            List<SkippedFollower> skipped,
            @Nullable String suggestion) {}

    private final Announcer announcer;
    private final Admission admission;
    private final Requests requests;
    private final Environments environments;

    AnnouncementController(Announcer announcer, Admission admission, Requests requests, Environments environments) {
        this.announcer = announcer;
        this.admission = admission;
        this.requests = requests;
        this.environments = environments;
    }

    @Operation(summary = "Announce a new artifact, and so redeploy the environments that follow it")
    @YamlBody
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping(path = "/v1/artifacts/{name}", produces = APPLICATION_JSON_VALUE)
    Announced announceArtifact(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String message,
            @RequestParam(required = false) @Nullable List<String> upload,
            HttpServletRequest http) {
        caller.require(Permission.ANNOUNCE);
        byte[] body = admission.body(http);
        Submission submission = requests.begin(caller, http, body);
        Announcement announcement = admission.announcement(caller, name, body, upload);
        Announcer.Outcome outcome =
                announcer.tellFollowers(caller, name, submission, message, follower -> Optional.of(announcement));
        boolean followed =
                !outcome.deployments().isEmpty() || !outcome.skipped().isEmpty();
        String suggestion = followed
                ? null
                : Suggestions.nearest(name, environments.followedArtifacts(caller::sees))
                        .orElse(null);
        return new Announced(outcome.deployments(), outcome.skipped(), suggestion);
    }
}
