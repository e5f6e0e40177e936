package dev.slipway.gateway.artifact;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.http.YamlBody;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** An announcement becomes one request for each follower, each with an ID of its own, so a retry adds only the missing. */
@Tag(name = "Artifacts")
@RestController
final class AnnouncementController {

    record Announced(List<Redeployment> deployments) {}

    record Redeployment(String id, String environment) {}

    private final Environments environments;
    private final Admission admission;
    private final Requests requests;

    AnnouncementController(Environments environments, Admission admission, Requests requests) {
        this.environments = environments;
        this.admission = admission;
        this.requests = requests;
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
        Announcement announcement = admission.announcement(name, body, upload);
        // A reused key is found out here, before anything is sent.
        List<String> due = environments.following(name).stream()
                .filter(caller::sees)
                .filter(environment ->
                        requests.deploymentOf(submission.part(environment)).isPresent()
                                || isNews(announcement, environment))
                .toList();
        List<Redeployment> started = new ArrayList<>();
        List<String> full = new ArrayList<>();
        for (String environment : due) {
            Submission part = submission.part(environment);
            try {
                requests.deploy(
                        part,
                        () -> part.request(RequestKind.ANNOUNCE, environment, message)
                                .setAnnouncement(announcement));
                started.add(new Redeployment(part.id(), environment));
            } catch (ApiException refusal) {
                if (refusal.status() == HttpStatus.SERVICE_UNAVAILABLE && !started.isEmpty()) {
                    throw ApiException.outcomeUnknown(submission.id(), "Only some environments have been told.");
                }
                if (refusal.status() != HttpStatus.TOO_MANY_REQUESTS) {
                    throw refusal;
                }
                full.add(environment);
            }
        }
        if (!full.isEmpty()) {
            throw ApiException.tooMany(
                    Limit.QUEUED_DEPLOYMENTS,
                    "The queue is full in " + String.join(", ", full)
                            + ". Every other follower has been told, and a retry with the same key tells only the rest.");
        }
        return new Announced(started);
    }

    private boolean isNews(Announcement announcement, String environment) {
        Long sequence = announcement.getSequence();
        if (sequence == null) {
            return true;
        }
        List<Request> pending = environments.pending(environment);
        Stream<Long> underWay = pending.stream()
                .flatMap(request -> Stream.ofNullable(request.getAnnouncement()))
                .filter(earlier -> earlier.getName().equals(announcement.getName()))
                .flatMap(earlier -> Stream.ofNullable(earlier.getSequence()));
        Stream<Long> had = environments.get(environment).getFollows().stream()
                .filter(artifact -> artifact.getName().equals(announcement.getName()))
                .flatMap(artifact -> Stream.ofNullable(artifact.getSequence()));
        return Stream.concat(underWay, had).allMatch(earlier -> earlier < sequence);
    }
}
