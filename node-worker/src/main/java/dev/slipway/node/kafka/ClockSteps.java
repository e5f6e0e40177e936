package dev.slipway.node.kafka;

import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Notices when the machine's clock is set back. Kafka's clients time their retries and back-offs by that clock, so after
 * a step of an hour they would not reconnect for an hour. Their owners listen here, and make new ones.
 */
@Component
final class ClockSteps implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(ClockSteps.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    /** A smaller step delays a client by no more than that. */
    private static final Duration HARMLESS = Duration.ofSeconds(2);

    private final Clock clock;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor(task -> {
        var thread = new Thread(task, "node-clock");
        thread.setDaemon(true);
        return thread;
    });
    private long lastOffset;

    ClockSteps(Clock clock) {
        this.clock = clock;
        lastOffset = offset();
        var unused = watcher.scheduleWithFixedDelay(
                this::look, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Until the returned action is run. */
    Runnable whenSetBack(Runnable listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Override
    public void close() {
        watcher.shutdownNow();
    }

    private void look() {
        long offset = offset();
        Duration step = Duration.ofMillis(lastOffset - offset);
        lastOffset = offset;
        if (step.compareTo(HARMLESS) > 0) {
            log.warn("The clock was set back by {} s; connecting to Kafka anew", step.toSeconds());
            listeners.forEach(Runnable::run);
        }
    }

    /** The greater of two, since a pause between the two readings of one would look like a step. */
    private long offset() {
        return Math.max(offsetOnce(), offsetOnce());
    }

    private long offsetOnce() {
        return clock.millis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}
