package dev.slipway.schemas.plan;

import java.util.regex.Pattern;

/** Artifact locations as they may be shown. */
public final class Locations {

    private static final Pattern QUERY = Pattern.compile("[?#].*", Pattern.DOTALL);
    private static final Pattern CREDENTIALS = Pattern.compile("(?<=://)[^/]*@");

    private Locations() {}

    /** Without credentials and without the query, which often is a signature. */
    public static String redact(String location) {
        return CREDENTIALS.matcher(QUERY.matcher(location).replaceFirst("")).replaceFirst("");
    }
}
