package dev.slipway.gateway.hook;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.CallersUrl;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.token.TokenWriter;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.access.TokenRole;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.util.UriComponentsBuilder;

@Tag(name = "Hooks")
@RestController
@RequestMapping(produces = APPLICATION_JSON_VALUE)
final class HookController {

    private static final String OF_ARTIFACT = "/v1/artifacts/{name}/hooks";
    private static final String OF_ENVIRONMENT = "/v1/environments/{environment}/hooks";

    /** For each subject, so that nobody can use up another's. */
    private static final int MOST_FOR_AN_ARTIFACT = 100;

    private final Senders senders;
    private final Tokens tokens;
    private final TokenWriter writer;
    private final Environments environments;
    private final Requests requests;

    HookController(Senders senders, Tokens tokens, TokenWriter writer, Environments environments, Requests requests) {
        this.senders = senders;
        this.tokens = tokens;
        this.writer = writer;
        this.environments = environments;
        this.requests = requests;
    }

    @Operation(summary = "Create a hook, which announces this artifact to the caller's environments")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewHook.class)))
    @ApiResponse(responseCode = "201", description = "The hook, with its secret")
    @ApiResponse(responseCode = "200", description = "A retry: the same hook, without the secret")
    @PostMapping(OF_ARTIFACT)
    ResponseEntity<HookJson> createHook(
            @AuthenticationPrincipal Caller caller, @PathVariable String name, HttpServletRequest http) {
        caller.require(Permission.ANNOUNCE);
        Admission.requireName("artifact", name);
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        String secret = TokenSecrets.create(submission.id());
        Hook wanted = NewHook.read(body, senders).toHook(name, secret, senders);
        if (tokens.find(submission.id()).isEmpty()) {
            requireRoom(name, caller);
        }
        Token stored = writer.create(
                submission,
                writer.derivedFrom(caller, submission.id())
                        .setSubject(Senders.spell(wanted.getKind()) + " hook of " + caller.subject())
                        .setRole(TokenRole.ANNOUNCE)
                        .setHash(TokenSecrets.hash(secret))
                        .setCreatedAt(submission.time())
                        .setHook(wanted)
                        .build());
        if (!withoutKey(Hooks.of(stored)).equals(withoutKey(wanted))) {
            throw Submission.reusedKey();
        }
        return TokenSecrets.matches(secret, stored.getHash())
                ? ResponseEntity.status(HttpStatus.CREATED).body(show(stored, secret, caller, http))
                : ResponseEntity.ok(show(stored, null, caller, http));
    }

    @Operation(summary = "List an artifact's hooks, without their secrets")
    @GetMapping(OF_ARTIFACT)
    Page<HookJson> listHooks(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor,
            HttpServletRequest http) {
        caller.require(Permission.ANNOUNCE);
        return tokens.pageOfHooks(hook -> Hooks.isFor(hook, name) && isVisible(hook, caller), Paging.of(limit, cursor))
                .map(hook -> show(hook, null, caller, http));
    }

    @Operation(
            summary =
                    "Revoke a hook, or if it reaches further than the caller, cut it off from the caller's environments")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping(OF_ARTIFACT + "/{id}")
    void revokeHook(@AuthenticationPrincipal Caller caller, @PathVariable String name, @PathVariable String id) {
        caller.require(Permission.ANNOUNCE);
        Token hook = tokens.find(id)
                .filter(found -> Hooks.isFor(found, name))
                .filter(found -> isVisible(found, caller)
                        || found.getRevokedFor().stream().anyMatch(caller::mayDeploy))
                .orElseThrow(() -> ApiException.notFound("That artifact has no hook with that ID."));
        if (Hooks.isWithin(hook, caller)) {
            writer.revoke(hook, caller);
        } else {
            reachedOf(caller, hook).forEach(environment -> writer.revokeFor(hook, environment, caller));
        }
    }

    @Operation(summary = "List the hooks that can redeploy an environment")
    @GetMapping(OF_ENVIRONMENT)
    Page<HookJson> listEnvironmentHooks(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        return tokens.pageOfHooks(hook -> redeploys(hook, environment), Paging.of(limit, cursor))
                .map(hook -> show(hook, null, caller, http));
    }

    @Operation(summary = "Cut a hook off from this environment, and leave it to the others")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping(OF_ENVIRONMENT + "/{id}")
    void revokeEnvironmentHook(
            @AuthenticationPrincipal Caller caller, @PathVariable String environment, @PathVariable String id) {
        caller.require(Permission.DEPLOY, environment);
        Token hook = tokens.find(id)
                .filter(found -> found.getHook() != null)
                .filter(found ->
                        redeploys(found, environment) || found.getRevokedFor().contains(environment))
                .orElseThrow(() -> ApiException.notFound("No hook with that ID reaches " + environment + "."));
        writer.revokeFor(hook, environment, caller);
    }

    private boolean redeploys(Token hook, String environment) {
        return Hooks.reaches(hook, environment)
                && !environments
                        .interests(environment, Hooks.of(hook).getArtifact())
                        .isEmpty();
    }

    private boolean isVisible(Token hook, Caller caller) {
        return Hooks.isWithin(hook, caller) || !reachedOf(caller, hook).isEmpty();
    }

    /** The environments that the hook redeploys, of those that the caller may deploy. */
    private List<String> reachedOf(Caller caller, Token hook) {
        return environments.following(Hooks.of(hook).getArtifact()).stream()
                .filter(environment -> caller.mayDeploy(environment) && Hooks.reaches(hook, environment))
                .toList();
    }

    private void requireRoom(String artifact, Caller caller) {
        Page<Token> own = tokens.pageOfHooks(
                hook -> Hooks.isFor(hook, artifact) && hook.getCreatedBy().equals(caller.subject()),
                Paging.of(MOST_FOR_AN_ARTIFACT, null));
        if (own.items().size() == MOST_FOR_AN_ARTIFACT) {
            throw ApiException.conflict("%s has %d hooks for this artifact, which is the limit. Revoke one first."
                    .formatted(caller.subject(), MOST_FOR_AN_ARTIFACT));
        }
    }

    private static Hook withoutKey(Hook hook) {
        return Hook.newBuilder(hook).setSigningKey(null).build();
    }

    private HookJson show(Token token, @Nullable String secret, Caller caller, HttpServletRequest http) {
        Hook hook = Hooks.of(token);
        Optional<Sender> sender = senders.of(hook.getKind());
        Set<String> options = sender.map(Sender::options).orElse(Set.of());
        UriComponentsBuilder url = CallersUrl.of(http);
        return new HookJson(
                token.getId(),
                hook.getArtifact(),
                Senders.spell(hook.getKind()),
                url.path("/hooks/" + token.getId()).toUriString()
                        + (secret == null ? "" : sender.orElseThrow().query(secret)),
                secret,
                hook.getJob(),
                hook.getBranch(),
                options.contains("file") ? hook.getOnly() : null,
                options.contains("tag") ? hook.getOnly() : null,
                Hooks.isWithin(token, caller) ? token.getEnvironments() : reachedOf(caller, token),
                token.getRevokedFor().stream().filter(caller::sees).toList(),
                token.getCreatedAt(),
                token.getCreatedBy(),
                token.getExpiresAt());
    }
}
