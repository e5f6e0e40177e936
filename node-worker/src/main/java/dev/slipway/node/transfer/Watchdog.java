package dev.slipway.node.transfer;

import java.time.Duration;

/**
 * Decides when a download has stalled. Progress is holding more bytes than ever before, so a hub that breaks off at the
 * same place again and again makes none. Times are from {@code AwakeClock}. Not for several threads.
 */
final class Watchdog {

    private long mark;
    private long received;
    private long advancedAt;
    private long receivedAt;
    private long restartedAt;

    Watchdog(long now) {
        advancedAt = now;
        receivedAt = now;
        restartedAt = now;
    }

    /**
     * Takes the present counts.
     *
     * @param held bytes in the file
     * @param receivedInAll bytes that came, repeated ones too
     */
    void observe(long now, long held, long receivedInAll) {
        if (held > mark) {
            mark = held;
            advancedAt = now;
        }
        if (receivedInAll > received) {
            received = receivedInAll;
            receivedAt = now;
        }
    }

    /** The most bytes that were ever held. */
    long mark() {
        return mark;
    }

    /** Starts the time again, as for a source that is tried for the first time. */
    void extend(long now) {
        advancedAt = now;
    }

    /** The bytes so far were of other content, and are no measure for what comes. */
    void forget(long now) {
        mark = 0;
        advancedAt = now;
    }

    /** The bytes are coming again from the first. */
    void restarted(long now) {
        restartedAt = now;
    }

    /** A restart that began in time may catch up for as long as its bytes keep coming. */
    boolean hasStalled(long now, Duration timeout) {
        long limit = timeout.toNanos();
        long restartedAfter = restartedAt - advancedAt;
        boolean catchingUp = restartedAfter > 0 && restartedAfter <= limit && now - receivedAt <= limit / 2;
        return now - advancedAt > limit && !catchingUp;
    }
}
