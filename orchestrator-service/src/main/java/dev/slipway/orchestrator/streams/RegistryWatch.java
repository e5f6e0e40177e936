package dev.slipway.orchestrator.streams;

import dev.slipway.schemas.wire.WireFormat;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Knows whether the schema registry answered a moment ago, so that a stream thread can ask without waiting. */
final class RegistryWatch implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(RegistryWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(3);

    private final ScheduledExecutorService prober =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "orchestrator-registry"));
    private volatile boolean answers = true;

    RegistryWatch(WireFormat wire) {
        var unused = prober.scheduleWithFixedDelay(
                () -> note(wire.registryAnswers()), INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    boolean answers() {
        return answers;
    }

    @Override
    public void close() {
        prober.shutdownNow();
    }

    private void note(boolean answered) {
        if (answers && !answered) {
            log.warn("The schema registry does not answer; until it does, no node is called lost");
        } else if (answered && !answers) {
            log.info("The schema registry answers again");
        }
        answers = answered;
    }
}
