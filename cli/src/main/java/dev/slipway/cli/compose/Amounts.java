package dev.slipway.cli.compose;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** From Compose's durations and sizes to a plan's. */
final class Amounts {

    private static final Pattern PART = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)(ns|us|µs|ms|s|m|h)");
    private static final Pattern DURATION = Pattern.compile("0|(?:" + PART + "){1,6}");
    private static final Map<String, Double> MILLIS =
            Map.of("ns", 1e-6, "us", 1e-3, "µs", 1e-3, "ms", 1.0, "s", 1e3, "m", 6e4, "h", 36e5);
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d{1,9})?) ?([kmgt]?)i?b?");
    private static final Pattern COUNT = Pattern.compile("\\d{1,6}");

    private Amounts() {}

    static Duration duration(Setting setting) {
        String written =
                setting.matching(DURATION, "a duration such as 10s or 1m30s").group();
        return Duration.ofMillis((long) Math.ceil(PART.matcher(written)
                .results()
                .mapToDouble(part -> Double.parseDouble(part.group(1)) * requireNonNull(MILLIS.get(part.group(2))))
                .sum()));
    }

    static String spell(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }

    /** Docker's units are all binary. Zero means no limit. */
    static Optional<String> size(Setting setting) {
        Matcher size = setting.matching(SIZE, "a size such as 512m");
        int power = size.group(2).isEmpty() ? 0 : "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        long mebibytes = (long) Math.ceil(Double.parseDouble(size.group(1)) * Math.pow(1024, power - 2));
        return mebibytes == 0
                ? Optional.empty()
                : Optional.of(mebibytes % 1024 == 0 ? mebibytes / 1024 + "Gi" : mebibytes + "Mi");
    }

    static int count(Setting setting) {
        return Integer.parseInt(setting.matching(COUNT, "a whole number").group());
    }
}
