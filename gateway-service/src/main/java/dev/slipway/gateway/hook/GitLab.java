package dev.slipway.gateway.hook;

import dev.slipway.schemas.access.HookKind;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Shows the secret itself. Newer versions name each event with a key that their retries repeat. */
@Component
final class GitLab implements Sender {

    private static final Set<String> PUSHES = Set.of("Push Hook", "Tag Push Hook", "");

    @Override
    public HookKind kind() {
        return HookKind.GITLAB;
    }

    @Override
    public String proof() {
        return "the hook's secret in the header X-Gitlab-Token";
    }

    @Override
    public boolean isGenuine(Delivery delivery) {
        return delivery.isSecret(delivery.header("X-Gitlab-Token"));
    }

    @Override
    public List<Event> events(Delivery delivery) {
        if (!PUSHES.contains(delivery.header("X-Gitlab-Event"))) {
            return List.of();
        }
        JsonNode body = delivery.json();
        String id = delivery.header("Idempotency-Key");
        return Push.of(
                id.isEmpty() ? delivery.digest() : id,
                body.path("ref").asString(""),
                body.path("after").asString(""));
    }
}
