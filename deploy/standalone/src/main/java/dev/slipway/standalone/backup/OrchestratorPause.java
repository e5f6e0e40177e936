package dev.slipway.standalone.backup;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.streams.KafkaStreams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs in {@code up}, and pauses its orchestrator while a backup asks for that. Gateway and nodes go on meanwhile. */
public final class OrchestratorPause implements AutoCloseable {

    /** So that a backup which hangs cannot hold deployments up for good. */
    static final Duration LONGEST = Duration.ofMinutes(2);

    private static final Logger log = LoggerFactory.getLogger(OrchestratorPause.class);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

    private final BackupLock lock;
    private final Supplier<Optional<KafkaStreams>> client;
    private final TimeLimit limit = new TimeLimit();
    private final ScheduledExecutorService looker =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "backup-pause"));

    /** @param client asked each time, since the orchestrator may replace it */
    public OrchestratorPause(Path dataFolder, Supplier<Optional<KafkaStreams>> client) throws IOException {
        lock = new BackupLock(dataFolder);
        this.client = client;
        var unused = looker.scheduleWithFixedDelay(this::look, 0, LOOK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() throws IOException {
        looker.shutdownNow();
        lock.close();
    }

    private void look() {
        boolean pause = limit.grants(isAskedFor(), System.nanoTime());
        client.get().filter(streams -> streams.isPaused() != pause).ifPresent(streams -> {
            log.info(pause ? "Pausing the orchestrator for a backup" : "The orchestrator goes on");
            if (pause) {
                streams.pause();
            } else {
                streams.resume();
            }
        });
    }

    private boolean isAskedFor() {
        try {
            return lock.isPauseAskedFor();
        } catch (IOException e) {
            log.debug("Could not look for a backup", e);
            return false;
        }
    }

    /** Grants each request for {@link #LONGEST} at most. */
    static final class TimeLimit {

        private OptionalLong askedSince = OptionalLong.empty();

        boolean grants(boolean asked, long nanoTime) {
            askedSince = asked ? OptionalLong.of(askedSince.orElse(nanoTime)) : OptionalLong.empty();
            return asked && nanoTime - askedSince.getAsLong() < LONGEST.toNanos();
        }
    }
}
