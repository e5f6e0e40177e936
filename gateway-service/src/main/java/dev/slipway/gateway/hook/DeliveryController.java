package dev.slipway.gateway.hook;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.RateGate;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.artifact.Announcer;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.Token;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Takes deliveries, outside {@code /v1} because they carry no bearer token. */
@RestController
final class DeliveryController {

    /** @param ignored why there is no deployment, for the sender's log */
    record Answer(
            List<Announcer.Redeployment> deployments,
            @Nullable String ignored) {}

    private final Senders senders;
    private final Tokens tokens;
    private final RateGate rate;
    private final Admission admission;
    private final Environments environments;
    private final Announcer announcer;
    private final Clock clock;

    DeliveryController(
            Senders senders,
            Tokens tokens,
            RateGate rate,
            Admission admission,
            Environments environments,
            Announcer announcer,
            Clock clock) {
        this.senders = senders;
        this.tokens = tokens;
        this.rate = rate;
        this.admission = admission;
        this.environments = environments;
        this.announcer = announcer;
        this.clock = clock;
    }

    /** What is not ours gets a 202 too, since some senders hold back all later events after a refusal. */
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/hooks/{id}")
    Answer deliver(@PathVariable String id, HttpServletRequest http) {
        Token token =
                tokens.findValid(id).filter(found -> found.getHook() != null).orElseThrow(DeliveryController::unknown);
        Hook hook = Objects.requireNonNull(token.getHook());
        Sender sender = senders.of(hook.getKind()).orElseThrow(DeliveryController::unknown);
        var delivery = new Delivery(token, http, ByteBuffer.wrap(admission.body(http)));
        if (!sender.isGenuine(delivery)) {
            throw new ApiException(HttpStatus.UNAUTHORIZED, "Expected " + sender.proof() + ".");
        }
        var caller = new Caller(
                token.getSubject(), Permission.ANNOUNCE, token.getEnvironments(), "hook " + id, () -> true, id, null);
        rate.admit(caller);

        String artifact = hook.getArtifact();
        List<Event> events = sender.events(delivery);
        List<Announcer.Redeployment> started = new ArrayList<>();
        for (Event event : events) {
            Submission submission = Submission.ofEvent(id, event.key(), caller.subject(), clock.instant());
            started.addAll(announcer.announce(
                    caller,
                    artifact,
                    submission,
                    event.message(),
                    environment -> event.announcementFor(follower(environment, artifact))));
        }
        started.removeIf(Announcer.Redeployment::repeated);
        return new Answer(started, started.isEmpty() ? whyNothing(events, artifact) : null);
    }

    private Event.Follower follower(String environment, String artifact) {
        boolean atRest = environments.isAtRest(environment);
        return new Event.Follower(artifact, environments.interests(environment, artifact), atRest);
    }

    private static String whyNothing(List<Event> events, String artifact) {
        return events.isEmpty()
                ? "It tells of no push and no successful build that this hook takes."
                : "%s: no environment that follows %s lacks it and has a source that it fits."
                        .formatted(events.get(0).message(), artifact);
    }

    private static ApiException unknown() {
        return new ApiException(HttpStatus.UNAUTHORIZED, "There is no such hook, or it has been revoked.");
    }
}
