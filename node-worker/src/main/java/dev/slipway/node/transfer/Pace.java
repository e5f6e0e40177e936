package dev.slipway.node.transfer;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Holds all of a node's downloads together to one rate. Thread-safe. */
public final class Pace {
    private static final Pattern RATE = Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d+)?) ?([kmg])(?:(bit|bps)|i?b?)(?:/s)?");
    private static final long SLOWEST = 8_000;
    private static final int PORTIONS_A_SECOND = 64;

    /** Each connection may take a buffer's worth at the speed of the link before it feels the limit. */
    private static final long RATE_FOR_A_CONNECTION = 256 << 10;

    private final long bytesPerSecond;
    private long busyUntil = System.nanoTime();

    /** @param rate such as {@code 2MB}, {@code 500KB/s} or {@code 10Mbit}; null for none */
    public Pace(@Nullable String rate) {
        bytesPerSecond = rate == null || rate.isBlank() ? Long.MAX_VALUE : parse(rate.strip());
    }

    /** Bytes are counted in powers of 1,024, as in the other settings, and bits in powers of 1,000, as links are sold. */
    private static long parse(String rate) {
        Matcher parts = RATE.matcher(rate);
        long bytes = 0;
        if (parts.matches() && !rate.matches(".*[KMG]b(/s)?")) {
            boolean bits = parts.group(3) != null && !parts.group(3).equals("Bps");
            int power = "kmg".indexOf(parts.group(2).toLowerCase(Locale.ROOT)) + 1;
            bytes = (long)
                    (Double.parseDouble(parts.group(1)) * Math.pow(bits ? 1000 : 1024, power) / (bits ? Byte.SIZE : 1));
        }
        if (bytes < SLOWEST) {
            throw new IllegalArgumentException(
                    "expected slipway.node.transfer.rate to be a rate such as 2MB or 10Mbit, from 64kbit up, and found "
                            + rate);
        }
        return bytes;
    }

    public boolean isUnlimited() {
        return bytesPerSecond == Long.MAX_VALUE;
    }

    public long bytesPerSecond() {
        return bytesPerSecond;
    }

    /** How much to read at once, so that no connection waits long enough to look silent. */
    public int portion(int most) {
        return (int) Math.min(most, bytesPerSecond / PORTIONS_A_SECOND);
    }

    public int connections(int most) {
        return (int) Math.max(1, Math.min(most, bytesPerSecond / RATE_FOR_A_CONNECTION));
    }

    /** Returns once these bytes, which have been read, are paid for. */
    public void pay(long bytes) throws InterruptedException {
        if (!isUnlimited()) {
            TimeUnit.NANOSECONDS.sleep(book(bytes));
        }
    }

    private synchronized long book(long bytes) {
        long now = System.nanoTime();
        // What a sleep has overrun is made up for, but no idle time is saved up.
        long earliest = now - TimeUnit.SECONDS.toNanos(1) / PORTIONS_A_SECOND;
        busyUntil = (busyUntil - earliest > 0 ? busyUntil : earliest) + (long) (bytes * 1e9 / bytesPerSecond);
        return busyUntil - now;
    }
}
