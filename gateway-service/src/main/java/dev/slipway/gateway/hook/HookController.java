package dev.slipway.gateway.hook;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.plan.Fault;
import dev.slipway.gateway.publish.Publisher;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.HookKind;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.access.TokenRole;
import dev.slipway.schemas.topic.Topics;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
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
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

@Tag(name = "Hooks")
@RestController
@RequestMapping(path = "/v1/artifacts/{name}/hooks", produces = APPLICATION_JSON_VALUE)
final class HookController {

    /** A pattern for Jenkins's files or a registry's tags lets the hook pass over the others. */
    record NewHook(
            String kind, @Nullable String file, @Nullable String tag) {}

    /** The secret is shown once, also where it is part of the URL. */
    @Schema(name = "Hook")
    record HookJson(
            String id,
            String kind,
            String url,
            @Nullable String secret,
            @Nullable String file,
            @Nullable String tag,
            List<String> environments,
            Instant createdAt,
            String createdBy) {}

    private static final int MOST_FOR_AN_ARTIFACT = 100;
    private static final Pattern FILTER = Pattern.compile("\\P{Cc}{1,255}");

    private final Senders senders;
    private final Tokens tokens;
    private final ViewCopy copy;
    private final Requests requests;
    private final Publisher publisher;
    private final Clock clock;

    HookController(Senders senders, Tokens tokens, ViewCopy copy, Requests requests, Publisher publisher, Clock clock) {
        this.senders = senders;
        this.tokens = tokens;
        this.copy = copy;
        this.requests = requests;
        this.publisher = publisher;
        this.clock = clock;
    }

    @Operation(summary = "Create a hook, which announces this artifact to the caller's environments")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewHook.class)))
    @ApiResponse(responseCode = "201", description = "The hook, with its secret")
    @ApiResponse(responseCode = "200", description = "A retry: the same hook, without the secret")
    @PostMapping
    ResponseEntity<HookJson> createHook(
            @AuthenticationPrincipal Caller caller, @PathVariable String name, HttpServletRequest http) {
        caller.require(Permission.ANNOUNCE);
        Admission.requireName("artifact", name);
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        String secret = TokenSecrets.create(submission.id());
        Hook wanted = read(name, body, secret);
        Token token = Token.newBuilder()
                .setId(submission.id())
                .setSubject(Senders.spell(wanted.getKind()) + " hook of " + caller.subject())
                .setRole(TokenRole.ANNOUNCE)
                .setEnvironments(caller.environments())
                .setHash(TokenSecrets.hash(secret))
                .setCreatedAt(submission.time())
                .setCreatedBy(caller.subject())
                .setParentId(lastingTokenOf(caller))
                .setHook(wanted)
                .build();
        if (tokens.find(token.getId()).isEmpty()) {
            requireRoom(name);
            publish(token);
            copy.catchUp();
        }
        Token stored = tokens.find(token.getId()).orElse(token);
        Hook first = Objects.requireNonNull(stored.getHook());
        if (first.getKind() != wanted.getKind() || !Objects.equals(first.getOnly(), wanted.getOnly())) {
            throw Submission.reusedKey();
        }
        return TokenSecrets.matches(secret, stored.getHash())
                ? ResponseEntity.status(HttpStatus.CREATED).body(show(stored, secret, http))
                : ResponseEntity.ok(show(stored, null, http));
    }

    @Operation(summary = "List an artifact's hooks, without their secrets")
    @GetMapping
    Page<HookJson> listHooks(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor,
            HttpServletRequest http) {
        caller.require(Permission.ANNOUNCE);
        return tokens.pageOfHooks(name, token -> covers(caller, token), Paging.of(limit, cursor))
                .map(token -> show(token, null, http));
    }

    @Operation(summary = "Revoke a hook, on every gateway")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/{id}")
    void revokeHook(@AuthenticationPrincipal Caller caller, @PathVariable String name, @PathVariable String id) {
        caller.require(Permission.ANNOUNCE);
        Token token = tokens.find(id)
                .filter(found ->
                        found.getHook() != null && found.getHook().getArtifact().equals(name) && covers(caller, found))
                .orElseThrow(() -> ApiException.notFound("That artifact has no hook with that ID."));
        if (token.getRevokedAt() == null) {
            Token revoked =
                    Token.newBuilder(token).setRevokedAt(clock.instant()).build();
            Objects.requireNonNull(revoked.getHook()).setSigningKey(null);
            publish(revoked);
        }
    }

    private Hook read(String artifact, byte[] body, String secret) {
        var fields = new JsonFields(body, List.of("kind", "file", "tag"));
        String kind = fields.text(
                "kind",
                Pattern.compile(String.join("|", senders.names()), Pattern.CASE_INSENSITIVE),
                "one of " + String.join(", ", senders.names()));
        Map<String, String> filters = new TreeMap<>();
        for (String key : List.of("file", "tag")) {
            fields.optionalText(key, FILTER, "a name, or a pattern with *")
                    .ifPresent(pattern -> filters.put(key, pattern));
        }
        fields.check();
        Sender sender =
                senders.of(HookKind.valueOf(kind.toUpperCase(Locale.ROOT))).orElseThrow();
        String only = sender.filter().map(filters::remove).orElse(null);
        if (!filters.isEmpty()) {
            throw ApiException.invalid(
                    "body",
                    filters.keySet().stream()
                            .map(key -> new Fault(key, null, "'" + key + "' does not apply to a hook for " + kind))
                            .toList());
        }
        return new Hook(artifact, sender.kind(), sender.signs() ? secret : null, only, null, null);
    }

    /** A hook ends with the stored token that made it, but not with a browser's sign-in. */
    private @Nullable String lastingTokenOf(Caller caller) {
        return Optional.ofNullable(caller.tokenId())
                .flatMap(tokens::find)
                .map(token -> token.getExpiresAt() == null ? token.getId() : token.getParentId())
                .orElse(null);
    }

    private void requireRoom(String artifact) {
        if (tokens.pageOfHooks(artifact, any -> true, Paging.of(MOST_FOR_AN_ARTIFACT, null))
                        .items()
                        .size()
                == MOST_FOR_AN_ARTIFACT) {
            throw ApiException.conflict("An artifact takes " + MOST_FOR_AN_ARTIFACT
                    + " hooks, and this one has that many. Revoke one first.");
        }
    }

    private static boolean covers(Caller caller, Token hook) {
        return hook.getEnvironments().stream().allMatch(caller::sees);
    }

    private void publish(Token token) {
        publisher.publish(Topics.TOKENS, token.getId(), token, token.getId());
    }

    private HookJson show(Token token, @Nullable String secret, HttpServletRequest http) {
        Hook hook = Objects.requireNonNull(token.getHook());
        Optional<Sender> sender = senders.of(hook.getKind());
        String filter = sender.flatMap(Sender::filter).orElse("");
        ServletUriComponentsBuilder url = ServletUriComponentsBuilder.fromContextPath(http);
        // Only the caller can be misled by this header, so it needs no trusted proxy.
        if ("https".equals(http.getHeader("X-Forwarded-Proto"))) {
            url.scheme("https");
        }
        return new HookJson(
                token.getId(),
                Senders.spell(hook.getKind()),
                url.path("/hooks/" + token.getId()).toUriString()
                        + (secret == null ? "" : sender.orElseThrow().query(secret)),
                secret,
                filter.equals("file") ? hook.getOnly() : null,
                filter.equals("tag") ? hook.getOnly() : null,
                token.getEnvironments(),
                token.getCreatedAt(),
                token.getCreatedBy());
    }
}
