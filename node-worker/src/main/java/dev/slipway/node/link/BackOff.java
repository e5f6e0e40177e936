package dev.slipway.node.link;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The pauses between tries. They are random, so that a fleet which lost its gateway does not come back as one. */
final class BackOff {

    private static final Duration FIRST = Duration.ofMillis(500);
    private static final Duration LONGEST = Duration.ofSeconds(8);

    private long mostMillis = FIRST.toMillis();

    void pause() throws InterruptedException {
        Thread.sleep(ThreadLocalRandom.current().nextLong(mostMillis / 4, mostMillis));
        mostMillis = Math.min(mostMillis * 2, LONGEST.toMillis());
    }

    void reset() {
        mostMillis = FIRST.toMillis();
    }
}
