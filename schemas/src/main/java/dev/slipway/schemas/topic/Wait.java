package dev.slipway.schemas.topic;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/** The pauses of one thread that waits at start-up. They grow with the wait, and the log says why once a minute. */
public final class Wait {

    private static final Duration SHORTEST = Duration.ofMillis(50);
    private static final Duration LONGEST = Duration.ofSeconds(2);
    private static final Duration REMINDER = Duration.ofMinutes(1);

    private final Logger log;
    private final String forWhat;
    private final long began = System.nanoTime();
    private @Nullable String lastReason;
    private long lastSaid;

    public Wait(Logger log, String forWhat) {
        this.log = log;
        this.forWhat = forWhat;
    }

    public void because(@Nullable String reason) throws InterruptedException {
        long now = System.nanoTime();
        if (!Objects.equals(reason, lastReason) || now - lastSaid > REMINDER.toNanos()) {
            log.info("Waiting for {}: {}", forWhat, reason);
            lastReason = reason;
            lastSaid = now;
        }
        long share = Duration.ofNanos(now - began).dividedBy(30).toMillis();
        Thread.sleep(Math.max(SHORTEST.toMillis(), Math.min(share, LONGEST.toMillis())));
    }
}
