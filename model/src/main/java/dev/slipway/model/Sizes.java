package dev.slipway.model;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as people write them: {@code 256Mi} and {@code 256MiB} are binary, {@code 256M} and {@code 256MB} decimal. */
final class Sizes {

    private static final String PREFIXES = "KMGT";
    private static final Pattern SIZE = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\h*(?:([KMGT])(I)?)?B?");

    private Sizes() {}

    static Optional<Long> parse(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            return Optional.empty();
        }
        int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
        BigDecimal unit =
                BigDecimal.valueOf(size.group(3) == null ? 1000 : 1024).pow(power);
        return Optional.of(new BigDecimal(size.group(1)).multiply(unit).toBigInteger())
                .filter(bytes -> bytes.bitLength() < 56)
                .map(Number::longValue);
    }

    static String format(long bytes) {
        for (int power = PREFIXES.length(); power > 0; power--) {
            String prefix = PREFIXES.substring(power - 1, power);
            long binary = 1L << (10 * power);
            long decimal = (long) Math.pow(1000, power);
            if (bytes % binary == 0) {
                return bytes / binary + prefix + "i";
            }
            if (bytes % decimal == 0) {
                return bytes / decimal + prefix;
            }
        }
        return Long.toString(bytes);
    }
}
