package dev.slipway.cli.document;

import java.util.Locale;

/** The form in which workloads and environments are named. */
public final class Label {

    private Label() {}

    /** Empty for a name without a letter or a digit of ASCII. */
    public static String of(String name) {
        String label = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9-]+", "-");
        return label.substring(0, Math.min(label.length(), 63)).replaceAll("^-+|-+$", "");
    }
}
