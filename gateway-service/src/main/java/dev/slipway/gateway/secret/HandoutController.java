package dev.slipway.gateway.secret;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.assignment.AssignmentCopy;
import dev.slipway.gateway.body.Bodies;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.JsonFields;
import dev.slipway.gateway.view.NodeKeys;
import dev.slipway.model.Fault;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Routing;
import dev.slipway.schemas.topic.AssignmentKey;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** For nodes that speak Kafka. They share one credential, so each is taken at its word about which of them it is. */
@Tag(name = "Secrets")
@RestController
final class HandoutController {

    /** @param key a public JWK, as text */
    @Schema(name = "HandoutRequest")
    record Wanted(String assignment, long generation, String key) {}

    @Schema(name = "Handout")
    record Sealed(String sealed) {}

    private static final Pattern ANY = Pattern.compile(".{1,1000}");

    private final AssignmentCopy assignments;
    private final NodeKeys linked;
    private final Handout handout;

    HandoutController(AssignmentCopy assignments, NodeKeys linked, Handout handout) {
        this.assignments = assignments;
        this.linked = linked;
        this.handout = handout;
    }

    @Operation(summary = "For nodes without a link: get the secrets of an assigned instance, sealed to a key")
    @RequestBody(required = true, content = @Content(schema = @Schema(implementation = Wanted.class)))
    @PostMapping(path = "/v1/secrets/handouts", produces = APPLICATION_JSON_VALUE)
    Sealed handOutSecrets(@AuthenticationPrincipal Caller caller, HttpServletRequest http) {
        if (caller.role() != Permission.NODE || caller.isLinkedNode()) {
            throw ApiException.forbidden("This needs the node credential.");
        }
        var fields = new JsonFields(Bodies.read(http), List.of("assignment", "generation", "key"));
        var wanted = new Wanted(
                fields.text("assignment", ANY, "an assignment's key"),
                fields.wholeNumber("generation"),
                fields.text("key", ANY, "a JWK"));
        fields.check();
        if (!assignments.holds(() -> find(wanted).isPresent())) {
            throw notAssigned();
        }
        AssignmentKey key = AssignmentKey.parse(wanted.assignment());
        if (linked.validOf(key.node()).isPresent()) {
            throw notAssigned();
        }
        return new Sealed(
                handout.seal(key, find(wanted).orElseThrow(HandoutController::notAssigned), recipient(wanted)));
    }

    /** The versions of its secrets. No generation has the number 0, which stands for a proxy's routes. */
    private Optional<Map<String, Long>> find(Wanted wanted) {
        Optional<Assignment> found = assignments.find(wanted.assignment());
        return wanted.generation() == 0
                ? found.map(Assignment::getRouting).map(Routing::getSecretVersions)
                : found.stream()
                        .flatMap(assignment -> assignment.getGenerations().stream())
                        .filter(generation -> generation.getNumber() == wanted.generation())
                        .findFirst()
                        .map(Generation::getSecretVersions);
    }

    private static ECKey recipient(Wanted wanted) {
        try {
            return Keys.parse(wanted.key());
        } catch (IllegalArgumentException e) {
            throw ApiException.invalid("body", List.of(new Fault("key", null, String.valueOf(e.getMessage()))));
        }
    }

    private static ApiException notAssigned() {
        return ApiException.notFound("No node without a link is assigned that generation.");
    }
}
