package dev.slipway.gateway.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.model.Fault;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import jakarta.servlet.http.HttpServletRequest;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * One HTTP request that changes something. With an idempotency key its ID is derived from the caller, the route and the
 * key, so every gateway gives a retry the same one. Retries cross upgrades, so neither derivation may ever change.
 *
 * @param keyed whether it has a key, and so may have a twin
 * @param fingerprint a digest of the query and the body, which tells a retry from another use of the key
 */
public record Submission(String id, boolean keyed, String fingerprint, String actor, Instant time) {

    public static final String KEY_HEADER = "Idempotency-Key";

    private static final int ID_DIGITS = 20;
    private static final int MAX_MESSAGE_LENGTH = 1000;

    static Submission of(Caller caller, HttpServletRequest http, byte[] body, Instant time) {
        String key = http.getHeader(KEY_HEADER);
        if (key != null && key.isBlank()) {
            throw ApiException.badParameter(KEY_HEADER, "expected a value and found none");
        }
        String id = key == null
                ? digest(UUID.randomUUID().toString())
                : digest(caller.subject(), http.getMethod(), http.getRequestURI(), key.strip());
        return new Submission(id, key != null, fingerprint(http, body), caller.subject(), time);
    }

    /** For an event that a hook has received, which has the same key however often it is delivered. */
    public static Submission ofEvent(String hookId, String key, String actor, Instant time) {
        String id = digest("hook", hookId, key);
        return new Submission(id, true, id, actor, time);
    }

    /** One of several requests that this one turns into, or its dry run. */
    public Submission part(String name) {
        return new Submission(digest(id, name), keyed, fingerprint, actor, time);
    }

    public Request.Builder request(RequestKind kind, String environment) {
        return Request.newBuilder()
                .setKind(kind)
                .setId(id)
                .setEnvironment(environment)
                .setActor(actor)
                .setCreatedAt(time)
                .setFingerprint(fingerprint);
    }

    /** The same, with the caller's word on why. */
    public Request.Builder request(RequestKind kind, String environment, @Nullable String message) {
        if (message != null && message.length() > MAX_MESSAGE_LENGTH) {
            throw ApiException.badParameter(
                    "message", "expected at most " + MAX_MESSAGE_LENGTH + " characters and found " + message.length());
        }
        return request(kind, environment).setMessage(StringUtils.hasText(message) ? message : null);
    }

    /** Throws unless the request that first had this ID was the same as this one. */
    public void requireSameAs(@Nullable String firstFingerprint) {
        if (firstFingerprint != null && !firstFingerprint.equals(fingerprint)) {
            throw reusedKey();
        }
    }

    public static ApiException reusedKey() {
        return ApiException.invalid(
                "request",
                List.of(new Fault(KEY_HEADER, null, "this key was already used with another body or query")));
    }

    private static String fingerprint(HttpServletRequest http, byte[] body) {
        MessageDigest digest = Digests.start();
        new TreeMap<>(http.getParameterMap())
                .forEach((name, values) -> Arrays.stream(values)
                        .sorted()
                        .forEach(value -> digest.update(framed(name, value).getBytes(UTF_8))));
        digest.update((byte) '\n');
        digest.update(body);
        return Digests.finish(digest);
    }

    private static String digest(String... parts) {
        return Digests.of(framed(parts)).substring(0, ID_DIGITS);
    }

    private static String framed(String... parts) {
        return Arrays.stream(parts).map(part -> part.length() + ":" + part).collect(Collectors.joining());
    }
}
