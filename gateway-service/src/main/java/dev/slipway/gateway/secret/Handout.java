package dev.slipway.gateway.secret;

import com.nimbusds.jose.jwk.ECKey;
import dev.slipway.gateway.copy.Freshness;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.keys.SecretKeys;
import dev.slipway.gateway.view.Secrets;
import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.link.Keys;
import dev.slipway.schemas.topic.AssignmentKey;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Seals the secrets of one generation, or of a proxy's routes, to their node. */
@Component
public final class Handout {

    private static final Logger log = LoggerFactory.getLogger(Handout.class);

    /** An assignment's generations must fit into one frame. One that does not would end each link of its node. */
    private static final int MOST_SEALED_BYTES = 3 << 20;

    private final ViewCopy copy;
    private final Secrets secrets;
    private final SecretKeys keys;

    Handout(ViewCopy copy, Secrets secrets, SecretKeys keys) {
        this.copy = copy;
        this.secrets = secrets;
        this.keys = keys;
    }

    /**
     * Only the latest value of each is kept, so one may be newer than its version says. One that has been removed
     * since, or whose key is lost, is left out, and all are if they are too large together. Throws a 503 if the copy is
     * behind the assignment and stays so.
     */
    public String seal(AssignmentKey assignment, Map<String, Long> versions, ECKey node) {
        String environment = assignment.environment();
        boolean behind = versions.entrySet().stream()
                .anyMatch(wanted -> secrets.find(environment, wanted.getKey())
                        .filter(secret -> secret.getVersion() >= wanted.getValue())
                        .isEmpty());
        if (behind && copy.catchUp() != Freshness.CURRENT) {
            throw ApiException.unavailable("This gateway has not caught up with the secrets yet.");
        }
        Map<String, String> values = new HashMap<>();
        for (String name : versions.keySet()) {
            secrets.find(environment, name)
                    .ifPresent(secret -> keys.open(environment, name, secret.getSealed())
                            .ifPresentOrElse(
                                    value -> values.put(name, value),
                                    () -> log.error(
                                            "No key of this gateway opens the secret {}/{}", environment, name)));
        }
        String sealed = Keys.seal(values, node);
        if (sealed.length() <= MOST_SEALED_BYTES) {
            return sealed;
        }
        log.error("The secrets of {}/{} are too large together", environment, assignment.workload());
        return Keys.seal(Map.of(), node);
    }
}
