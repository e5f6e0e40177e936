package dev.slipway.node.transfer;

import dev.slipway.schemas.status.Saving;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Sizes and times as messages show them. */
public final class Figures {

    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private Figures() {}

    public static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " bytes";
        }
        int power = Math.min(UNITS.size(), (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS.get(power - 1));
    }

    /** Such as "0.9 MiB of 43.0 MiB". */
    public static String share(Saving saving) {
        return size(saving.getBytes()) + " of " + size(saving.getWholeBytes());
    }

    public static String time(Duration duration) {
        return duration.toMillis() < 1000
                ? duration.toMillis() + " ms"
                : Math.round(duration.toMillis() / 1000.0) + " s";
    }
}
