package dev.slipway.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of an author's text that a fault may repeat. */
final class Excerpts {

    private static final int MAX_LENGTH = 80;

    /** A slip such as {@code {TOKEN=abc}} or {@code {url:https://me:pw@host}} puts a secret where a name belongs. */
    private static final Pattern SECRET_MAY_FOLLOW = Pattern.compile("[:=@?\\p{Cc}]");

    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");

    private Excerpts() {}

    static String of(String text) {
        Matcher risk = SECRET_MAY_FOLLOW.matcher(text);
        int end = Math.min(risk.find() ? risk.end() : text.length(), MAX_LENGTH);
        String kept = UNPRINTABLE.matcher(text.substring(0, end)).replaceAll("");
        return end < text.length() ? kept + "..." : kept;
    }

    static String quoted(String text) {
        return "'" + of(text) + "'";
    }
}
