package dev.slipway.orchestrator.streams;

import dev.slipway.schemas.topic.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import org.apache.kafka.streams.KafkaStreams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an orchestrator from going on with stores that have been out of date for long. Kafka drops the changelogs'
 * tombstones after a day, so what another orchestrator has deleted meanwhile would come back.
 */
final class LocalState {

    private static final Logger log = LoggerFactory.getLogger(LocalState.class);

    /** Its time of modification is when the client last began or ceased to run. */
    private final Path marker;

    private final Clock clock;

    LocalState(Path folder, Clock clock) {
        this.marker = folder.resolve("last-ran");
        this.clock = clock;
    }

    /** For a client that has not been started. */
    void discardIfOld(KafkaStreams client) {
        Instant lastRan = Instant.ofEpochMilli(marker.toFile().lastModified());
        if (lastRan.plus(Topics.LONGEST_ABSENCE).isBefore(clock.instant())) {
            log.info("Reading the state anew from Kafka, since there is no recent copy here");
            client.cleanUp();
        }
    }

    void noteRunning() {
        try {
            Files.write(marker, new byte[0]);
            Files.setLastModifiedTime(marker, FileTime.from(clock.instant()));
        } catch (IOException e) {
            log.warn("Could not write {}, so the next start may read its state anew: {}", marker, e.toString());
        }
    }
}
