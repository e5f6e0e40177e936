package dev.slipway.gateway.secret;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.keys.SecretKeys;
import dev.slipway.gateway.notice.Destinations;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Secrets;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Secrets")
@RestController
final class KeyRotationController {

    /** @param unreadable secrets, as {@code ENVIRONMENT/NAME}, whose old key is lost. They must be set again */
    @Schema(name = "KeyRotation")
    record Rotation(int key, int resealed, List<String> unreadable) {}

    private final Environments environments;
    private final Secrets secrets;
    private final SecretKeys keys;
    private final Requests requests;
    private final Destinations receivers;
    private final Audit audit;

    KeyRotationController(
            Environments environments,
            Secrets secrets,
            SecretKeys keys,
            Requests requests,
            Destinations receivers,
            Audit audit) {
        this.receivers = receivers;
        this.audit = audit;
        this.environments = environments;
        this.secrets = secrets;
        this.keys = keys;
        this.requests = requests;
    }

    @Operation(summary = "Make a new key for secrets, and seal them all with it. No version changes")
    @PostMapping(path = "/v1/secrets/rotate-key", produces = APPLICATION_JSON_VALUE)
    CompletableFuture<Rotation> rotateKey(@AuthenticationPrincipal Caller caller, HttpServletRequest http) {
        caller.requireAdminOfEverything();
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        keys.requireUnless(!secrets.exist());
        audit.note(caller.subject(), "secret.rotate-key", submission.id(), null);
        int key = keys.rotate();

        int resealed = 0;
        List<String> unreadable = new ArrayList<>(receivers.resealAll());
        // An environment's requests are answered in order, so the verdict on its last stands for them all.
        List<Request> lasts = new ArrayList<>();
        for (String environment : environments.names(name -> true)) {
            List<Request> own = resealAll(submission.part(key + "/" + environment), environment, unreadable);
            own.forEach(requests::send);
            resealed += own.size();
            own.stream().reduce((first, second) -> second).ifPresent(lasts::add);
        }
        var rotation = new Rotation(key, resealed, unreadable);
        CompletableFuture<?> done = CompletableFuture.completedFuture(rotation);
        for (Request last : lasts) {
            done = done.thenCompose(before -> requests.verdictOn(last.getId()));
        }
        return done.thenApply(all -> rotation);
    }

    private List<Request> resealAll(Submission submission, String environment, List<String> unreadable) {
        List<Request> reseals = new ArrayList<>();
        for (String name : secrets.names(environment)) {
            secrets.find(environment, name)
                    .ifPresent(secret -> keys.open(environment, name, secret.getSealed())
                            .ifPresentOrElse(
                                    value -> reseals.add(submission
                                            .part(name)
                                            .request(RequestKind.RESEAL_SECRET, environment)
                                            .setSecretName(name)
                                            .setVersion(secret.getVersion())
                                            .setSealedSecret(keys.seal(environment, name, value))
                                            .build()),
                                    () -> unreadable.add(environment + "/" + name)));
        }
        return reseals;
    }
}
