package dev.slipway.node.reconcile;

import java.time.Duration;
import java.util.Locale;

/** What {@link Duration} lacks. */
final class Durations {

    private Durations() {}

    static Duration min(Duration a, Duration b) {
        return a.compareTo(b) <= 0 ? a : b;
    }

    /** As plans write it, such as {@code 1m30s}. */
    static String describe(Duration duration) {
        return duration.toSeconds() == 0
                ? duration.toMillis() + "ms"
                : duration.toString().substring(2).toLowerCase(Locale.ROOT);
    }
}
