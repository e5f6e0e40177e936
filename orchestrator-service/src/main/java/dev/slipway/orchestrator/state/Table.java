package dev.slipway.orchestrator.state;

import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.avro.specific.SpecificRecord;

/** The keys that start with one name, and the type of their values. No part of a key holds a slash. */
public record Table<T extends SpecificRecord>(String name, Class<T> type) {

    private static final int LONG_DIGITS = 19;

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,100}");

    /** For a name from outside that is about to become part of a key. */
    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("expected a name of 1 to 100 letters, digits and hyphens");
        }
    }

    /** Numbers are padded, so that keys sort as the numbers do. */
    public StoreKey<T> key(Object... parts) {
        var text = new StringJoiner("/").add(name);
        for (Object part : parts) {
            String word = part.toString();
            text.add(part instanceof Number ? "0".repeat(LONG_DIGITS - word.length()) + word : word);
        }
        return new StoreKey<>(text.toString(), type);
    }

    public record StoreKey<T extends SpecificRecord>(String text, Class<T> type) {

        /** The least key under this one. */
        String first() {
            return text + "/";
        }

        /** The least key above all that are under this one. */
        String end() {
            return text + (char) ('/' + 1);
        }
    }
}
