package dev.slipway.cli.compose;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Text after interpolation.
 *
 * @param masked the same with {@code ${secret:NAME}} for each value that should stay out of a plan
 * @param secrets those values, by name
 */
record Text(String plain, String masked, Map<String, String> secrets) {

    static final Text EMPTY = of("");

    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i).*(PASS|PWD|SECRET|TOKEN|CREDENTIAL|PRIVATE|SALT|KEY|DSN|AUTH).*(?<!_FILE|_PATH|_HOST|_PORT|_USER|_URL|_ENABLED|_METHOD|^PWD)|.*(WEBHOOK.*|SECRET_URL|_PW)");
    private static final Pattern SECRET_VALUE =
            Pattern.compile("://[^/@\\s]*:[^/@\\s]+@|PRIVATE KEY-----|[;?&](?i:password|pwd)=[^;&\\s]");

    /** Its mask would hide the same characters all over a workload's logs. */
    private static final Pattern NO_SECRET = Pattern.compile("(?i)|true|false|yes|no|on|off|\\d{1,3}");

    static Text of(String text) {
        return new Text(text, text, Map.of());
    }

    static Text secret(String name, String value) {
        String fitting = name.replaceAll("[^\\w.-]+", "-").replaceFirst("^[\\W_]+", "");
        return new Text(value, "${secret:" + fitting + "}", Map.of(fitting, value));
    }

    /** A value from outside the Compose file, which may have been kept out of it for a reason. */
    static Text fromOutside(String name, Text value) {
        boolean bare = isSecretName(name)
                ? !value.masked.matches("\\$\\{secret:[^}]*}")
                : value.secrets.isEmpty() && looksSecret(value.plain);
        return bare && !NO_SECRET.matcher(value.plain).matches() ? secret(name, value.plain) : value;
    }

    static boolean isSecretName(String name) {
        return SECRET_NAME.matcher(name).matches();
    }

    static boolean looksSecret(String value) {
        return SECRET_VALUE.matcher(value).find();
    }

    Text plus(Text more) {
        Map<String, String> all = new TreeMap<>(secrets);
        all.putAll(more.secrets);
        return new Text(plain + more.plain, masked + more.masked, all);
    }

    /** What follows the first {@code =}, which no secret may hold. */
    Text afterEquals() {
        int at = plain.indexOf('=') + 1;
        return masked.startsWith(plain.substring(0, at))
                ? new Text(plain.substring(at), masked.substring(at), secrets)
                : of(plain.substring(at));
    }

    @Override
    public String toString() {
        return masked;
    }
}
