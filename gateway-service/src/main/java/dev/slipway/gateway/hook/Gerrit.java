package dev.slipway.gateway.hook;

import dev.slipway.schemas.access.HookKind;
import dev.slipway.schemas.plan.Sources;
import java.util.List;
import java.util.Objects;
import org.springframework.stereotype.Component;
import org.springframework.web.util.UriComponentsBuilder;
import tools.jackson.databind.JsonNode;

/** Gerrit's webhooks plugin, which signs nothing and sets no header. */
@Component
final class Gerrit implements Sender {

    private static final String PARAMETER = "secret";

    @Override
    public HookKind kind() {
        return HookKind.GERRIT;
    }

    @Override
    public String proof() {
        return "the hook's secret in the URL, as ?secret=";
    }

    @Override
    public String query(String secret) {
        return "?" + PARAMETER + "=" + secret;
    }

    @Override
    public boolean isGenuine(Delivery delivery) {
        String query = Objects.requireNonNullElse(delivery.http().getQueryString(), "");
        return delivery.isSecret(UriComponentsBuilder.newInstance()
                .query(query)
                .build()
                .getQueryParams()
                .getFirst(PARAMETER));
    }

    @Override
    public List<Event> events(Delivery delivery) {
        JsonNode body = delivery.json();
        if (!body.path("type").asString("").equals("ref-updated")) {
            return List.of();
        }
        JsonNode update = body.path("refUpdate");
        // Before 2.12, a branch came without its prefix.
        String ref = Sources.fullRefs(update.path("refName").asString("")).get(0);
        return Push.of(delivery.digest(), ref, update.path("newRev").asString(""));
    }
}
