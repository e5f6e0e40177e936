package dev.slipway.gateway.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.access.TokenSecrets;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.schemas.access.Hook;
import dev.slipway.schemas.access.Token;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.codec.DecoderException;
import org.apache.commons.codec.net.URLCodec;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.TokenBuffer;

/** One call of a hook. Nothing in it may be believed before its sender has found it genuine. */
record Delivery(Token token, HttpServletRequest http, ByteBuffer body) {

    private static final byte[] FORM_FIELD = "payload=".getBytes(UTF_8);

    /** Bounds the tree that is made of a body. */
    private static final int MOST_TOKENS = 500_000;

    /** Nearly all of a large push is its commits and their files. */
    private static final Set<String> PASSED_OVER = Set.of("commits", "head_commit");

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
        MessageDigest digest = Digests.start();
        digest.update(body.duplicate());
        return Digests.finish(digest);
    }

    /** GitHub wraps it in a form unless it is told otherwise. */
    JsonNode json() {
        try (JsonParser parser = JsonMapper.shared().createParser(unwrapped());
                TokenBuffer kept = TokenBuffer.forGeneration()) {
            for (int count = 0; parser.nextToken() != null; count++) {
                if (count > MOST_TOKENS) {
                    throw new ApiException(
                            HttpStatus.CONTENT_TOO_LARGE,
                            "Expected a body of at most " + MOST_TOKENS + " JSON tokens besides its commits.");
                } else if (parser.hasToken(JsonToken.PROPERTY_NAME) && PASSED_OVER.contains(parser.currentName())) {
                    parser.nextToken();
                    parser.skipChildren();
                } else {
                    kept.copyCurrentEvent(parser);
                }
            }
            return kept.isEmpty()
                    ? JsonMapper.shared().missingNode()
                    : JsonMapper.shared().readTree(kept);
        } catch (JacksonException | DecoderException e) {
            throw new ApiException(
                    HttpStatus.BAD_REQUEST, "Expected a body in JSON. Choose that format where the hook is set up.");
        }
    }

    private byte[] unwrapped() throws DecoderException {
        ByteBuffer json = body.duplicate();
        boolean form = json.mismatch(ByteBuffer.wrap(FORM_FIELD)) == FORM_FIELD.length;
        byte[] bytes = new byte[json.position(form ? FORM_FIELD.length : 0).remaining()];
        json.get(bytes);
        return form ? URLCodec.decodeUrl(bytes) : bytes;
    }
}
