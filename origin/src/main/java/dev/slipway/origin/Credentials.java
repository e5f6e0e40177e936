package dev.slipway.origin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** What to show to an origin's own host and port. Where a token expires, an implementation gets a new one on a challenge. */
public interface Credentials {

    Credentials NONE = new Fixed(null, true);

    /** The value of {@code Authorization}, or of a {@link Named} header, for the next request. */
    @Nullable
    String header();

    /** The value with which to repeat a request that got a 401 with this {@code WWW-Authenticate}; null to give up. */
    @Nullable
    String answer(String challenge) throws Fault;

    /**
     * From the content of a secret: {@code user:password}, or a bearer token.
     *
     * @param unasked whether to send it before the server has asked for it
     */
    static Credentials ofSecret(String secret, boolean unasked) {
        String text = secret.strip();
        return new Fixed(text.contains(":") ? basicHeader(text) : "Bearer " + text, unasked);
    }

    static Credentials bearer(String token) {
        return new Fixed("Bearer " + token.strip(), true);
    }

    static String basicHeader(String userAndPassword) {
        return "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
    }

    /** Credentials that travel in a header of their own. */
    interface Named extends Credentials {
        String headerName();
    }

    /** Credentials that never change. */
    record Fixed(@Nullable String value, boolean unasked) implements Credentials {

        @Override
        public @Nullable String header() {
            return unasked ? value : null;
        }

        @Override
        public @Nullable String answer(String challenge) {
            return unasked ? null : value;
        }

        @Override
        public String toString() {
            return "credentials";
        }
    }
}
