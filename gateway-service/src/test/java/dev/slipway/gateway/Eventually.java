package dev.slipway.gateway;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits for a condition, patiently enough for a busy machine. */
final class Eventually {

    static final Duration PATIENCE = Duration.ofSeconds(60);

    private Eventually() {}

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .until(condition);
    }
}
