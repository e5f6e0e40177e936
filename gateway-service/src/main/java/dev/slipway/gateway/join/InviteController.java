package dev.slipway.gateway.join;

import static java.util.Objects.requireNonNull;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.archive.NodeArchive;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.expose.ServerCertificate;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.CallersUrl;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.settings.JoinSettings;
import dev.slipway.gateway.token.TokenWriter;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.gateway.view.Tokens;
import dev.slipway.model.Names;
import dev.slipway.schemas.access.Invite;
import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.link.InviteToken;
import dev.slipway.trust.Pin;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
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

@Tag(name = "Nodes")
@RestController
@RequestMapping(path = "/v1/invites", produces = APPLICATION_JSON_VALUE)
final class InviteController {

    /** @param lifetime such as {@code 90m} or {@code 7d} */
    record NewInvite(
            @Nullable String id,
            @Nullable Map<String, String> labels,
            @Nullable Integer uses,
            @Nullable Boolean allowProcesses,
            @Nullable String lifetime) {}

    private static final List<String> FIELDS = List.of("id", "labels", "uses", "allowProcesses", "lifetime");
    private static final Pattern LABEL = Pattern.compile("\\P{C}{0,253}");
    private static final Pattern LIFETIME = Pattern.compile("[1-9]\\d{0,5}[smh]|[1-9]\\d{0,2}d");
    private static final int MOST_USES = 100_000;

    private final Tokens tokens;
    private final TokenWriter writer;
    private final NodeKeys keys;
    private final Enrolment enrolment;
    private final Requests requests;
    private final InstallationKey installation;
    private final ServerCertificate certificate;
    private final JoinSettings settings;
    private final NodeArchive archive;

    InviteController(
            Tokens tokens,
            TokenWriter writer,
            NodeKeys keys,
            Enrolment enrolment,
            Requests requests,
            InstallationKey installation,
            ServerCertificate certificate,
            JoinSettings settings,
            NodeArchive archive) {
        this.archive = archive;
        this.tokens = tokens;
        this.writer = writer;
        this.keys = keys;
        this.enrolment = enrolment;
        this.requests = requests;
        this.installation = installation;
        this.certificate = certificate;
        this.settings = settings;
    }

    @Operation(summary = "Invite a node, or with `uses` and no `id` a fleet")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = NewInvite.class)))
    @ApiResponse(responseCode = "201", description = "The invite, with its token")
    @ApiResponse(
            responseCode = "200",
            description = "A retry: the same invite, without the token, which is stored nowhere")
    @PostMapping
    ResponseEntity<InviteJson> createInvite(@AuthenticationPrincipal Caller caller, HttpServletRequest http) {
        caller.requireAdminOfEverything();
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        var fields = new JsonFields(body, FIELDS);
        Invite invite = read(fields);
        Duration lifetime =
                DurationStyle.SIMPLE.parse(fields.optionalText("lifetime", LIFETIME, "a duration such as 90m or 7d")
                        .filter(text -> !text.isEmpty())
                        .orElse("1d"));
        fields.check();
        String name = invite.getNode();
        if (name != null && tokens.find(submission.id()).isEmpty()) {
            enrolment.obstacleTo(name, invite).ifPresent(obstacle -> {
                throw ApiException.conflict(obstacle);
            });
        }
        String secret = TokenSecrets.create(submission.id());
        var token = new InviteToken(secret, installation.pin());
        Token stored = writer.create(
                submission,
                Token.newBuilder()
                        .setId(submission.id())
                        .setHash(TokenSecrets.hash(secret))
                        .setCreatedAt(submission.time())
                        .setCreatedBy(caller.subject())
                        .setExpiresAt(submission.time().plus(lifetime))
                        .setInvite(invite)
                        .build());
        if (!invite.equals(stored.getInvite())) {
            throw Submission.reusedKey();
        }
        if (settings.url().isPresent()) {
            archive.prepare();
        }
        return TokenSecrets.matches(secret, stored.getHash())
                ? ResponseEntity.status(HttpStatus.CREATED).body(json(stored, token.text(), http))
                : ResponseEntity.ok(json(stored, null, http));
    }

    @Operation(summary = "List the invites that can still be used")
    @GetMapping
    Page<InviteJson> listInvites(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor,
            HttpServletRequest http) {
        caller.requireAdminOfEverything();
        return tokens.pageOfInvites(this::hasUsesLeft, Paging.of(limit, cursor))
                .map(invite -> json(invite, null, http));
    }

    @Operation(
            summary = "Revoke an invite by its `inviteId`, or all those for a node's name. Nodes that have joined stay")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/{id}")
    void revokeInvite(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        caller.requireAdminOfEverything();
        List<Token> invites = tokens.invites().stream()
                .filter(token -> token.getId().equals(id)
                        || id.equals(requireNonNull(token.getInvite()).getNode()))
                .toList();
        if (invites.isEmpty()) {
            throw ApiException.notFound("There is no invite with that ID, or for a node of that name.");
        }
        invites.forEach(invite -> writer.revoke(invite, caller));
    }

    private static Invite read(JsonFields fields) {
        Optional<String> name =
                fields.optionalText("id", Names.DNS_LABEL, "at most 63 lower-case letters, digits and inner hyphens");
        long uses = fields.has("uses") ? fields.wholeNumber("uses") : 1;
        if (uses < 1 || uses > MOST_USES) {
            fields.fault("uses", "expected a number from 1 to " + MOST_USES);
        } else if (name.isPresent() && uses > 1) {
            fields.fault("uses", "an invite with an id is for one node; leave the id out to invite a fleet");
        } else if (name.isEmpty() && !fields.has("uses")) {
            fields.fault("id", "expected the node's name, or `uses` for nodes that name themselves");
        }
        return new Invite(
                name.orElse(null),
                fields.textsByName("labels", LABEL, "text of at most 253 characters"),
                (int) uses,
                fields.flag("allowProcesses"));
    }

    private boolean hasUsesLeft(Token token) {
        return keys.usesOf(token.getId()) < requireNonNull(token.getInvite()).getUses();
    }

    private InviteJson json(Token token, @Nullable String text, HttpServletRequest http) {
        Invite invite = requireNonNull(token.getInvite());
        return new InviteJson(
                token.getId(),
                invite.getNode(),
                new TreeMap<>(invite.getLabels()),
                invite.getUses(),
                keys.usesOf(token.getId()),
                invite.getAllowProcesses(),
                token.getCreatedBy(),
                token.getCreatedAt(),
                requireNonNull(token.getExpiresAt()),
                text,
                settings.url().orElseGet(() -> CallersUrl.of(http).toUriString()),
                installation.pin().hex(),
                certificate.pin().map(Pin::forCurl).orElse(null));
    }
}
