package dev.slipway.gateway.secret;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.admission.Admission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.keys.SecretKeys;
import dev.slipway.gateway.request.Requests;
import dev.slipway.gateway.request.Submission;
import dev.slipway.gateway.view.Environments;
import dev.slipway.gateway.view.Secrets;
import dev.slipway.model.Fault;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.view.EnvironmentView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A value is a small body, which is never spooled to disk. It is sealed before anything else sees it. */
@Tag(name = "Secrets")
@RestController
@RequestMapping(path = "/v1/environments/{environment}/secrets", produces = APPLICATION_JSON_VALUE)
final class SecretController {

    private final Environments environments;
    private final Secrets secrets;
    private final SecretKeys keys;
    private final InstallationKey installation;
    private final Requests requests;

    SecretController(
            Environments environments,
            Secrets secrets,
            SecretKeys keys,
            InstallationKey installation,
            Requests requests) {
        this.environments = environments;
        this.secrets = secrets;
        this.keys = keys;
        this.installation = installation;
        this.requests = requests;
    }

    @Operation(summary = "List an environment's secrets by name, without their values")
    @GetMapping
    Page<SecretJson> listSecrets(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @RequestParam(defaultValue = Paging.DEFAULT_LIMIT) int limit,
            @RequestParam(required = false) @Nullable String cursor) {
        caller.require(Permission.DEPLOY, environment);
        EnvironmentView view = environments.get(environment);
        return secrets.page(environment, Paging.of(limit, cursor)).map(secret -> SecretJson.of(secret, view));
    }

    @Operation(summary = "Set a secret, and learn which workloads run with an earlier value")
    @RequestBody(required = true, content = @Content(mediaType = "*/*", schema = @Schema(type = "string")))
    @ApiResponse(responseCode = "201", description = "It is new")
    @ApiResponse(responseCode = "200", description = "It was there. The same value makes no new version")
    @PutMapping("/{name}")
    CompletableFuture<ResponseEntity<SecretJson>> putSecret(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String name,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        Admission.requireName("environment", environment);
        requireName(name);
        String value = valueOf(Bodies.read(http));
        keys.requireUnless(!secrets.exist());
        if (secrets.find(environment, name)
                .flatMap(present -> keys.open(environment, name, present.getSealed()))
                .equals(Optional.of(value))) {
            return CompletableFuture.completedFuture(ResponseEntity.ok(json(environment, name)));
        }
        // A plain digest of the body, which is what marks a retry, would let a reader of the topic try guesses.
        Submission submission = requests.begin(
                caller, http, installation.digest("secret", value).getBytes(UTF_8));
        return requests.ask(
                        submission,
                        () -> submission
                                .request(RequestKind.PUT_SECRET, environment)
                                .setSecretName(name)
                                .setSealedSecret(keys.seal(environment, name, value)))
                .thenApply(verdict -> ResponseEntity.status(verdict.getCreated() ? HttpStatus.CREATED : HttpStatus.OK)
                        .body(json(environment, name)));
    }

    @Operation(summary = "Remove a secret. Instances that have it keep it")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping("/{name}")
    CompletableFuture<ResponseEntity<Void>> removeSecret(
            @AuthenticationPrincipal Caller caller,
            @PathVariable String environment,
            @PathVariable String name,
            HttpServletRequest http) {
        caller.require(Permission.DEPLOY, environment);
        environments.requireKnown(environment);
        requireName(name);
        Submission submission = requests.begin(caller, http, Bodies.none(http));
        return requests.ask(
                        submission,
                        () -> submission
                                .request(RequestKind.REMOVE_SECRET, environment)
                                .setSecretName(name))
                .thenApply(verdict -> ResponseEntity.noContent().build());
    }

    private SecretJson json(String environment, String name) {
        return SecretJson.of(
                secrets.find(environment, name)
                        .orElseThrow(
                                () -> ApiException.conflict("The secret " + name + " has been removed meanwhile.")),
                environments.get(environment));
    }

    /** It is not repeated, since a slip may have put the value there. */
    private static void requireName(String name) {
        if (!SecretNames.NAME.matcher(name).matches()) {
            throw invalid("name", "expected up to 128 letters, digits and . _ -, with a letter or a digit first");
        }
    }

    /** As a file on a node is read: without the byte order mark and the last line end that editors add. */
    private static String valueOf(byte[] body) {
        try {
            String value = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(body))
                    .toString()
                    .replaceFirst("\\A\uFEFF", "")
                    .replaceFirst("\\r?\\n\\z", "");
            if (value.isEmpty() || value.indexOf('\0') >= 0) {
                throw invalid("value", "expected text and found " + (value.isEmpty() ? "none" : "a NUL character"));
            }
            return value;
        } catch (CharacterCodingException e) {
            throw invalid("value", "expected UTF-8 text; put other bytes into Base64");
        }
    }

    private static ApiException invalid(String path, String message) {
        return ApiException.invalid("secret", List.of(new Fault(path, null, message)));
    }
}
