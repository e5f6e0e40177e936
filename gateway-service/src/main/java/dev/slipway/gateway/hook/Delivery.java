package dev.slipway.gateway.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.Token;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One call of a hook. Nothing in it may be believed before its sender has found it genuine. */
record Delivery(Token token, HttpServletRequest http, ByteBuffer body) {

    private static final String FORM_FIELD = "payload=";

    Hook hook() {
        return Hooks.of(token);
    }

    /** Empty if there is none. */
    String header(String name) {
        return Objects.requireNonNullElse(http.getHeader(name), "").strip();
    }

    boolean isSecret(@Nullable String shown) {
        return shown != null && TokenSecrets.matches(shown, token.getHash());
    }

    /** Stands in for a delivery's ID where the sender gives none. */
    String digest() {
        return Digests.of(text());
    }

    /** GitHub wraps it in a form unless it is told otherwise. */
    JsonNode json() {
        String text = text();
        try {
            return JsonMapper.shared()
                    .readTree(
                            text.startsWith(FORM_FIELD)
                                    ? URLDecoder.decode(text.substring(FORM_FIELD.length()), UTF_8)
                                    : text);
        } catch (JacksonException | IllegalArgumentException e) {
            throw new ApiException(
                    HttpStatus.BAD_REQUEST, "Expected a body in JSON. Choose that format where the hook is set up.");
        }
    }

    private String text() {
        return UTF_8.decode(body.duplicate()).toString();
    }
}
