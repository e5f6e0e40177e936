package dev.slipway.cli.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;

/** What the gateway asks of a secret, known here so that nothing is sent or typed in vain. */
public final class SecretRules {

    public static final int MOST_BYTES = 64 << 10;
    public static final String EXPECTED_NAME =
            "expected a name of up to 128 letters, digits and . _ -, with a letter or a digit first";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

    private SecretRules() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** The body that stores exactly this value. The gateway drops one last line end, so such a value gets another. */
    public static byte[] body(String value) {
        return (value.endsWith("\n") ? value + "\n" : value).getBytes(UTF_8);
    }
}
