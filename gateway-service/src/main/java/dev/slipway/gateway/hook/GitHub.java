package dev.slipway.gateway.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.schemas.access.HookKind;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Signs the body, and names each delivery with an ID that a redelivery repeats. */
@Component
final class GitHub implements Sender {

    private static final String ALGORITHM = "HmacSHA256";

    @Override
    public HookKind kind() {
        return HookKind.GITHUB;
    }

    @Override
    public String proof() {
        return "the header X-Hub-Signature-256, signed with the hook's secret";
    }

    @Override
    public boolean signs() {
        return true;
    }

    @Override
    public boolean isGenuine(Delivery delivery) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(
                    Objects.requireNonNull(delivery.hook().getSigningKey()).getBytes(UTF_8), ALGORITHM));
            mac.update(delivery.body().duplicate());
            String expected = "sha256=" + HexFormat.of().formatHex(mac.doFinal());
            return MessageDigest.isEqual(
                    expected.getBytes(UTF_8),
                    delivery.header("X-Hub-Signature-256").getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
        }
    }

    @Override
    public List<Event> events(Delivery delivery) {
        JsonNode body = delivery.json();
        String type = delivery.header("X-GitHub-Event");
        if ((!type.isEmpty() && !type.equals("push")) || body.path("deleted").asBoolean(false)) {
            return List.of();
        }
        String id = delivery.header("X-GitHub-Delivery");
        return Push.of(
                id.isEmpty() ? delivery.digest() : id,
                body.path("ref").asString(""),
                body.path("after").asString(""));
    }
}
