package dev.slipway.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Which part of a list is wanted: at most {@code limit} items whose keys are above {@code after}. */
public record Paging(int limit, String after) {

    public static final String DEFAULT_LIMIT = "100";
    public static final String MAX_LIMIT = "1000";

    private static final String CURSOR_MARK = "after:";

    /** From the query parameters. A limit above the largest is lowered to it. */
    public static Paging of(int limit, @Nullable String cursor) {
        if (limit < 1) {
            throw ApiException.badParameter("limit", "expected a number from 1 up and found " + limit);
        }
        return new Paging(
                Math.min(limit, Integer.parseInt(MAX_LIMIT)),
                StringUtils.hasLength(cursor) ? keyOf(requireNonNull(cursor)) : "");
    }

    static String cursorAfter(String key) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString((CURSOR_MARK + key).getBytes(UTF_8));
    }

    private static String keyOf(String cursor) {
        String text;
        try {
            text = new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
        } catch (IllegalArgumentException e) {
            text = "";
        }
        if (!text.startsWith(CURSOR_MARK)) {
            throw ApiException.badParameter("cursor", "expected the value of `next` from an earlier page");
        }
        return text.substring(CURSOR_MARK.length());
    }
}
