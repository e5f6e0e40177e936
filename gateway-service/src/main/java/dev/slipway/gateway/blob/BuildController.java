package dev.slipway.gateway.blob;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/**
 * Lets nodes that trust each other share builds. A linked node neither says what a build gave nor hears it: each of its
 * claims is granted, and none is kept.
 */
@Tag(name = "Blobs")
@RestController
@RequestMapping("/v1/builds/{key}")
final class BuildController {

    private static final Pattern NODE = Pattern.compile("[a-z0-9-]{1,63}");
    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{64}");

    private final Builds builds;

    BuildController(Builds builds) {
        this.builds = builds;
    }

    @Operation(summary = "For nodes: claim a build or record its result, and learn what stands")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = Builds.Build.class)))
    @PutMapping(produces = APPLICATION_JSON_VALUE)
    Builds.Build offerBuild(@AuthenticationPrincipal Caller caller, @PathVariable String key, HttpServletRequest http)
            throws IOException {
        check(caller, key);
        var fields = new JsonFields(Bodies.read(http), List.of("node", "sha256"));
        var offered = new Builds.Build(
                fields.text("node", NODE, "a node's ID"),
                fields.optionalText("sha256", DIGEST, "a digest").orElse(null));
        fields.check();
        return caller.isLinkedNode() ? offered : builds.offer(key, offered);
    }

    @Operation(summary = "For nodes: give up a claim")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @DeleteMapping
    void withdrawBuild(@AuthenticationPrincipal Caller caller, @PathVariable String key, @RequestParam String node)
            throws IOException {
        check(caller, key);
        if (!caller.isLinkedNode()) {
            builds.withdraw(key, node);
        }
    }

    private static void check(Caller caller, String key) {
        if (caller.role() != Permission.NODE) {
            throw ApiException.forbidden("This needs the node credential.");
        }
        if (!Blobs.isDigest(key)) {
            throw ApiException.badParameter("key", "expected 64 lower-case hex digits");
        }
    }
}
