package dev.slipway.gateway.artifact;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * An announcement becomes one request for each follower, each with an ID of its own. So a retry adds only those that are
 * missing, or that were rejected for a full queue.
 */
@Component
public final class Announcer {

    /** @param earlier how the deployment stands, if an earlier attempt had made it already */
    public record Redeployment(
            String id,
            String environment,
            @JsonIgnore @Nullable DeploymentState earlier) {}

    /** Both lists are sorted by environment. */
    record Outcome(List<Redeployment> deployments, List<SkippedFollower> skipped) {}

    private record Due(Submission submission, Announcement announcement) {}

    private final Environments environments;
    private final Requests requests;
    private final EarlierBuilds earlierBuilds;

    Announcer(Environments environments, Requests requests, EarlierBuilds earlierBuilds) {
        this.environments = environments;
        this.requests = requests;
        this.earlierBuilds = earlierBuilds;
    }

    /** @param news what to tell a follower, given its name, if anything */
    public List<Redeployment> announce(
            Caller caller,
            String artifact,
            Submission submission,
            @Nullable String message,
            Function<String, Optional<Announcement>> news) {
        return tellFollowers(caller, artifact, submission, message, news).deployments();
    }

    /** As {@link #announce}, and also says who was left out for having had the build. */
    Outcome tellFollowers(
            Caller caller,
            String artifact,
            Submission submission,
            @Nullable String message,
            Function<String, Optional<Announcement>> news) {
        List<Redeployment> started = new ArrayList<>();
        List<SkippedFollower> skipped = new ArrayList<>();
        Map<String, Due> due = new TreeMap<>();
        // A reused key is found out here, before anything is sent.
        for (String environment :
                environments.following(artifact).stream().filter(caller::sees).toList()) {
            Submission part = requests.latestAttempt(submission.part(environment));
            requests.deploymentOf(part)
                    .ifPresentOrElse(
                            earlier -> started.add(new Redeployment(earlier.getId(), environment, earlier.getState())),
                            () -> news.apply(environment)
                                    .ifPresent(announcement -> earlierBuilds
                                            .whySkipped(environment, announcement)
                                            .ifPresentOrElse(
                                                    skipped::add,
                                                    () -> due.put(environment, new Due(part, announcement)))));
        }
        List<String> full = new ArrayList<>();
        due.forEach((environment, each) -> {
            Submission part = each.submission();
            try {
                requests.deploy(
                        part,
                        () -> part.request(RequestKind.ANNOUNCE, environment, message)
                                .setAnnouncement(each.announcement()));
                started.add(new Redeployment(part.id(), environment, null));
            } catch (ApiException refusal) {
                if (refusal.status() == HttpStatus.SERVICE_UNAVAILABLE && !started.isEmpty()) {
                    throw ApiException.outcomeUnknown(submission.id(), "Only some environments have been told.");
                }
                if (refusal.status() != HttpStatus.TOO_MANY_REQUESTS) {
                    throw refusal;
                }
                full.add(environment);
            }
        });
        if (!full.isEmpty()) {
            throw ApiException.tooMany(
                    Limit.QUEUED_DEPLOYMENTS,
                    "The queue is full in " + String.join(", ", full)
                            + ". Every other follower has been told, and a retry with the same key tells only the rest.");
        }
        started.sort(Comparator.comparing(Redeployment::environment));
        return new Outcome(started, skipped);
    }
}
