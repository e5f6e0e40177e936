package dev.slipway.orchestrator.state;

import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The keys that start with one name, and the type of their values. The name is part of the stored format. */
public record Table<T extends Record>(String name, Class<T> type) {

    private static final int LONG_DIGITS = 19;
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,100}");

    /** For a name from outside that is about to become part of a key, which holds no slash. */
    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("expected a name of 1 to 100 letters, digits and hyphens");
        }
    }

    /** Numbers are padded, so that keys sort as the numbers do. */
    public Key<T> key(Object... parts) {
        var text = new StringJoiner("/").add(name);
        for (Object part : parts) {
            String word = part.toString();
            text.add(part instanceof Number ? "0".repeat(LONG_DIGITS - word.length()) + word : word);
        }
        return new Key<>(text.toString(), type);
    }
}
