package dev.slipway.cli.api;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** How long to go on trying while a gateway is away, and how long to wait between tries. For one thread. */
final class Patience {

    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 2_000;

    private final Duration limit;
    private final Consumer<String> notices;
    private long pauseMillis;
    private long deadline;

    Patience(Duration limit, Consumer<String> notices) {
        this.limit = limit;
        this.notices = notices;
    }

    void regain() {
        pauseMillis = 0;
    }

    /** Waits until the next try is due, and no less than the gateway asked. False when it is time to give up. */
    boolean pause(String reason, Duration asked) {
        if (pauseMillis == 0) {
            deadline = System.nanoTime() + limit.toNanos();
            pauseMillis = FIRST_PAUSE_MILLIS;
            notices.accept(reason + "; trying again for up to " + limit.toSeconds() + "s");
        }
        long leftMillis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        if (leftMillis <= 0) {
            return false;
        }
        try {
            Thread.sleep(Math.min(leftMillis, Math.max(pauseMillis, asked.toMillis())));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailedException("interrupted", e);
        }
        pauseMillis = Math.min(pauseMillis * 2, LONGEST_PAUSE_MILLIS);
        return true;
    }
}
