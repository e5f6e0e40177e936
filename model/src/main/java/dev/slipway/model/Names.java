package dev.slipway.model;

import java.util.Locale;
import java.util.regex.Pattern;

/** The rules for names, and the variables that names turn into. */
public final class Names {

    public static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    private Names() {}

    public static boolean isDnsLabel(String name) {
        return DNS_LABEL.matcher(name).matches();
    }

    static String notADnsLabel(String name) {
        String mended = name.toLowerCase(Locale.ROOT).replaceAll("[_. ]+", "-");
        return "expected a name of up to 63 lower-case letters, digits and inner hyphens, found "
                + Excerpts.quoted(name) + (isDnsLabel(mended) ? "; did you mean '" + mended + "'?" : "");
    }

    static String asVariable(String name) {
        return name.toUpperCase(Locale.ROOT).replace('-', '_');
    }
}
