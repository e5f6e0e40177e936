package dev.slipway.node.transfer;

import java.time.Duration;

/** How much one source has sent, and for how long. An outage is no part of that time. Thread-safe. */
final class Flow {
    private static final long LONGEST_GAP = Duration.ofSeconds(1).toNanos();

    private long bytes;
    private long nanos;
    private long heardAt;

    synchronized void begin(long now) {
        heardAt = now;
    }

    synchronized void add(long count, long now) {
        bytes += count;
        nanos += Math.min(LONGEST_GAP, now - heardAt);
        heardAt = now;
    }

    synchronized long bytes() {
        return bytes;
    }

    synchronized Duration time() {
        return Duration.ofNanos(nanos);
    }
}
