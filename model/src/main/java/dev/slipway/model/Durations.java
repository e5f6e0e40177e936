package dev.slipway.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 500ms}, {@code 90s}, {@code 1h30m}. */
public final class Durations {

    private static final int MAX_LENGTH = 64;
    private static final Pattern PART = Pattern.compile("\\h*(\\d{1,9}(?:\\.\\d{1,3})?)\\h*(ms|s|m|h|d)\\h*");

    private Durations() {}

    /** Empty unless each number has a unit. Zero needs none. */
    public static Optional<Duration> parse(String text) {
        String typed = text.strip().toLowerCase(Locale.ROOT);
        if (typed.equals("0")) {
            return Optional.of(Duration.ZERO);
        }
        if (typed.isEmpty() || typed.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        long millis = 0;
        Matcher part = PART.matcher(typed);
        for (int at = 0; at < typed.length(); at = part.end()) {
            if (!part.region(at, typed.length()).lookingAt()) {
                return Optional.empty();
            }
            long unit = Unit.valueOf(part.group(2).toUpperCase(Locale.ROOT)).millis;
            millis += new BigDecimal(part.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .longValue();
        }
        return Optional.of(Duration.ofMillis(millis));
    }

    static String format(long millis) {
        StringBuilder text = new StringBuilder();
        long rest = millis;
        for (Unit unit : Unit.values()) {
            if (rest >= unit.millis) {
                text.append(rest / unit.millis).append(unit.name().toLowerCase(Locale.ROOT));
                rest %= unit.millis;
            }
        }
        return text.isEmpty() ? "0s" : text.toString();
    }

    private enum Unit {
        D(86_400_000),
        H(3_600_000),
        M(60_000),
        S(1_000),
        MS(1);

        private final long millis;

        Unit(long millis) {
            this.millis = millis;
        }
    }
}
