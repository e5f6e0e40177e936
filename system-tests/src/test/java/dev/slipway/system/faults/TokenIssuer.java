package dev.slipway.system.faults;

import dev.slipway.system.harness.Reply;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Makes a token, uses it, revokes it and tries again, each through any gateway. */
final class TokenIssuer extends Specialist {

    TokenIssuer(Scene scene) {
        super(scene, "tokens");
    }

    @Override
    void act() {
        JsonNode made = makeToken();
        // The answer to a retry lacks the secret.
        Optional<String> bearer = Optional.of(made)
                .filter(answer -> answer.hasNonNull("token"))
                .map(answer -> "Bearer " + answer.path("token").asString());
        bearer.ifPresent(token -> expectStatus(200, token));

        gateways.send("DELETE", "/v1/tokens/" + made.required("id").asString(), "");
        bearer.ifPresent(token -> expectStatus(401, token));
    }

    @Override
    Set<Promise> plantAFault() {
        expectStatus(401, "Bearer " + makeToken().required("token").asString());
        return Set.of(Promise.A_TOKEN_COUNTS_ON_EVERY_GATEWAY_OR_NONE);
    }

    private JsonNode makeToken() {
        return gateways.send(
                        "POST",
                        "/v1/tokens",
                        Map.of("subject", nextRelease(), "role", "read", "environments", List.of("*")))
                .json();
    }

    private void expectStatus(int status, String bearer) {
        Reply reply = gateways.sendAs(bearer, "GET", "/v1/nodes", "");
        expect(Promise.A_TOKEN_COUNTS_ON_EVERY_GATEWAY_OR_NONE, "the answer " + reply.text(), status, reply.status());
    }
}
