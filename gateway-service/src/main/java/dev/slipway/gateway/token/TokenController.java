package dev.slipway.gateway.token;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Tokens;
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
import java.util.Locale;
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

@Tag(name = "Tokens")
@RestController
@RequestMapping(path = "/v1", produces = APPLICATION_JSON_VALUE)
final class TokenController {

    /** Who may do what, and where. */
    record Grant(String subject, String role, List<String> environments) {}

    private static final Pattern SUBJECT = Pattern.compile("(?=\\S)\\P{C}{1,200}");
    private static final Pattern ROLE = Pattern.compile("read|announce|deploy|admin", Pattern.CASE_INSENSITIVE);

    private final Tokens tokens;
    private final TokenWriter writer;
    private final Requests requests;

    TokenController(Tokens tokens, TokenWriter writer, Requests requests) {
        this.tokens = tokens;
        this.writer = writer;
        this.requests = requests;
    }

    @Operation(summary = "Say who the caller is and what they may do")
    @GetMapping("/whoami")
    Grant whoAmI(@AuthenticationPrincipal Caller caller) {
        return new Grant(caller.subject(), caller.role().spelling(), caller.environments());
    }

    @Operation(summary = "Create a token")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = Grant.class)))
    @ApiResponse(responseCode = "201", description = "The token, with its secret")
    @ApiResponse(
            responseCode = "200",
            description = "A retry: the same token, without the secret, which is stored nowhere")
    @PostMapping("/tokens")
    ResponseEntity<TokenJson> createToken(@AuthenticationPrincipal Caller caller, HttpServletRequest http) {
        caller.requireAdminOfEverything();
        byte[] body = Bodies.read(http);
        Submission submission = requests.begin(caller, http, body);
        String secret = TokenSecrets.create(submission.id());
        Token wanted = read(body)
                .setId(submission.id())
                .setHash(TokenSecrets.hash(secret))
                .setCreatedAt(submission.time())
                .setCreatedBy(caller.subject())
                .build();
        Token stored = writer.create(submission, wanted);
        if (!grantOf(stored).equals(grantOf(wanted))) {
            throw Submission.reusedKey();
        }
        return TokenSecrets.matches(secret, stored.getHash())
                ? ResponseEntity.status(HttpStatus.CREATED).body(TokenJson.of(stored, secret))
                : ResponseEntity.ok(TokenJson.of(stored, null));
    }

    @Operation(summary = "List the tokens that are valid")
    @GetMapping("/tokens")
    Page<TokenJson> listTokens(
            @AuthenticationPrincipal Caller caller,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.requireAdminOfEverything();
        return tokens.pageOfValid(Paging.of(limit, cursor)).map(token -> TokenJson.of(token, null));
    }

    @Operation(summary = "Revoke a token, on every gateway")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/tokens/{id}")
    void revokeToken(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
        caller.requireAdminOfEverything();
        writer.revoke(
                tokens.find(id).orElseThrow(() -> ApiException.notFound("There is no token with that ID.")), caller);
    }

    private static Token.Builder read(byte[] body) {
        var fields = new JsonFields(body, List.of("subject", "role", "environments"));
        String subject = fields.text("subject", SUBJECT, "a name of at most 200 characters");
        String role = fields.text("role", ROLE, "read, announce, deploy or admin");
        List<String> environments = fields.environments();
        fields.check();
        return Token.newBuilder()
                .setSubject(subject.strip())
                .setRole(TokenRole.valueOf(role.toUpperCase(Locale.ROOT)))
                .setEnvironments(environments);
    }

    private static Grant grantOf(Token token) {
        return new Grant(token.getSubject(), token.getRole().name(), token.getEnvironments());
    }
}
