package dev.slipway.cli.terminal;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Amounts, as people read them. */
public final class Units {

    private static final List<String> BYTE_UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private Units() {}

    public static String bytes(long bytes) {
        int power = power(bytes);
        return scaled(bytes, power) + " " + BYTE_UNITS.get(power);
    }

    /** Such as {@code 50.0/120 MiB}. */
    public static String bytesOf(long bytes, long total) {
        return scaled(bytes, power(total)) + "/" + bytes(total);
    }

    /** The two largest units, such as {@code 3m05s}. */
    public static String seconds(long seconds) {
        if (seconds < 60) {
            return Math.max(0, seconds) + "s";
        }
        return seconds < 3_600
                ? String.format(Locale.ROOT, "%dm%02ds", seconds / 60, seconds % 60)
                : String.format(Locale.ROOT, "%dh%02dm", seconds / 3_600, seconds / 60 % 60);
    }

    /** With tenths of a second while they matter. */
    public static String duration(Duration duration) {
        long tenths = Math.max(0, duration.toMillis() / 100);
        return tenths < 100 ? tenths / 10 + "." + tenths % 10 + "s" : seconds(duration.toSeconds());
    }

    public static String ago(Optional<Instant> time) {
        return time.map(then -> roughly(Duration.between(then, Instant.now())) + " ago")
                .orElse("");
    }

    public static String fromNow(Optional<Instant> time) {
        return time.map(then -> "in " + roughly(Duration.between(Instant.now(), then)))
                .orElse("");
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private static String roughly(Duration span) {
        if (span.toMinutes() < 1) {
            return Math.max(0, span.toSeconds()) + "s";
        } else if (span.toHours() < 1) {
            return span.toMinutes() + "m";
        }
        return span.toDays() < 2 ? span.toHours() + "h" : span.toDays() + "d";
    }

    private static int power(long bytes) {
        return bytes <= 0 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    }

    private static String scaled(long bytes, int power) {
        long tenths = Math.round(bytes * 10.0 / (1L << (10 * power)));
        return power == 0 || bytes == 0 || tenths >= 1_000
                ? Long.toString(Math.round(tenths / 10.0))
                : tenths / 10 + "." + tenths % 10;
    }
}
