package dev.slipway.gateway.hook;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.RateGate;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.artifact.Announcer;
import dev.slipway.gateway.body.BodyBuffers;
import dev.slipway.gateway.body.BodyRoute;
import dev.slipway.gateway.body.BodySink;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.schemas.access.Token;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Takes deliveries, outside {@code /v1} because they carry no bearer token. */
@RestController
final class DeliveryController implements BodyRoute {

    /** @param ignored why there is no deployment, for the sender's log */
    record Answer(
            List<Announcer.Redeployment> deployments,
            @Nullable String ignored) {}

    private final Senders senders;
    private final Tokens tokens;
    private final RateGate rate;
    private final BodyBuffers buffers;
    private final Admission admission;
    private final Environments environments;
    private final Announcer announcer;
    private final Clock clock;

    DeliveryController(
            Senders senders,
            Tokens tokens,
            RateGate rate,
            BodyBuffers buffers,
            Admission admission,
            Environments environments,
            Announcer announcer,
            Clock clock) {
        this.senders = senders;
        this.tokens = tokens;
        this.rate = rate;
        this.buffers = buffers;
        this.admission = admission;
        this.environments = environments;
        this.announcer = announcer;
        this.clock = clock;
    }

    /** Only a signature needs the body to be checked. Any other sender proves itself before its body is taken. */
    @Override
    public BodySink openBody(HttpServletRequest http) {
        Token token = validHook(BodyRoute.pathVariable(http, "id"));
        boolean proven = !senderOf(token).signs();
        if (proven) {
            requireGenuine(new Delivery(token, http, ByteBuffer.allocate(0)));
        }
        return buffers.forDelivery(callerOf(token), proven, http);
    }

    /** What is not ours gets a 202 too, since some senders hold back all later events after a refusal. */
    @ResponseStatus(HttpStatus.ACCEPTED)
    @PostMapping("/hooks/{id}")
    Answer deliver(@PathVariable String id, HttpServletRequest http) {
        Token token = validHook(id);
        var delivery = new Delivery(token, http, ByteBuffer.wrap(admission.body(http)));
        requireGenuine(delivery);
        Caller caller = callerOf(token);
        rate.admit(caller);

        String artifact = delivery.hook().getArtifact();
        List<Event> events = senderOf(token).events(delivery);
        List<Announcer.Redeployment> started = new ArrayList<>();
        for (Event event : events) {
            Submission submission = Submission.ofEvent(id, event.key(), caller.subject(), clock.instant());
            started.addAll(announcer.announce(
                    caller,
                    artifact,
                    submission,
                    event.message(),
                    environment -> Hooks.reaches(token, environment)
                            ? event.announcementFor(follower(environment, artifact))
                            : Optional.empty()));
        }
        List<Announcer.Redeployment> fresh = started.stream()
                .filter(deployment -> deployment.earlier() == null)
                .toList();
        return new Answer(fresh, fresh.isEmpty() ? whyNothing(events, artifact, started) : null);
    }

    private Token validHook(String id) {
        return tokens.findValid(id).filter(found -> found.getHook() != null).orElseThrow(DeliveryController::unknown);
    }

    private Sender senderOf(Token token) {
        return senders.of(Hooks.of(token).getKind()).orElseThrow(DeliveryController::unknown);
    }

    private void requireGenuine(Delivery delivery) {
        Sender sender = senderOf(delivery.token());
        if (!sender.isGenuine(delivery)) {
            throw new ApiException(HttpStatus.UNAUTHORIZED, "Expected " + sender.proof() + ".");
        }
    }

    private static Caller callerOf(Token hook) {
        String id = hook.getId();
        return new Caller(
                hook.getSubject(), Permission.ANNOUNCE, hook.getEnvironments(), "hook " + id, () -> true, id, null);
    }

    private Event.Follower follower(String environment, String artifact) {
        boolean atRest = environments.isAtRest(environment);
        return new Event.Follower(artifact, environments.interests(environment, artifact), atRest);
    }

    private static String whyNothing(List<Event> events, String artifact, List<Announcer.Redeployment> earlier) {
        if (!earlier.isEmpty()) {
            return earlier.stream()
                    .map(made -> "%s in %s is %s".formatted(made.id(), made.environment(), made.earlier()))
                    .collect(Collectors.joining(", ", "It has been delivered before, and its deployment ", "."));
        }
        return events.isEmpty()
                ? "It tells of no push and no successful build that this hook takes."
                : "%s: no environment that follows %s through this hook lacks it and has a plan that names its source."
                        .formatted(events.get(0).message(), artifact);
    }

    private static ApiException unknown() {
        return new ApiException(
                HttpStatus.UNAUTHORIZED,
                "There is no such hook, or it has been revoked, or it has ended with the token that made it.");
    }
}
