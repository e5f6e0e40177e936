package dev.slipway.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.http.Digests;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A token's secret is {@code slipway_ID_RANDOM}. With 256 random bits, a fast hash is enough to store it under. */
public final class TokenSecrets {

    private static final Pattern FORM = Pattern.compile("slipway_([0-9a-f]+)_[0-9a-f]{64}");
    private static final SecureRandom RANDOM = new SecureRandom();

    private TokenSecrets() {}

    public static String create(String id) {
        byte[] random = new byte[32];
        RANDOM.nextBytes(random);
        return "slipway_" + id + "_" + HexFormat.of().formatHex(random);
    }

    public static String hash(String secret) {
        return Digests.of(secret);
    }

    /** Takes the same time wherever the two differ. */
    public static boolean matches(String secret, String hash) {
        return MessageDigest.isEqual(hash(secret).getBytes(UTF_8), hash.getBytes(UTF_8));
    }

    public static Optional<String> idOf(String secret) {
        Matcher form = FORM.matcher(secret);
        return form.matches() ? Optional.of(form.group(1)) : Optional.empty();
    }
}
