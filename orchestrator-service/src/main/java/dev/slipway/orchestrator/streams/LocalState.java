package dev.slipway.orchestrator.streams;

import dev.slipway.schemas.folder.PrivateFolders;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.streams.KafkaStreams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The orchestrator's data folder. It keeps an orchestrator from going on with stores that have been out of date for
 * long: Kafka drops the changelogs' tombstones after a day, so what another has deleted meanwhile would come back. Safe
 * for any number of threads.
 */
final class LocalState {

    private static final Logger log = LoggerFactory.getLogger(LocalState.class);

    private final Path folder;
    private final ClusterFolder cluster;
    private final Clock clock;

    /** Its time of modification is when the stores were last known to be current. */
    private final Path marker;

    /** Stands in for a marker that cannot be written. */
    private Instant unwritten = Instant.EPOCH;

    LocalState(Path folder, Clock clock) throws IOException {
        this.folder = PrivateFolders.forOwner(folder);
        this.clock = clock;
        marker = folder.resolve("last-ran");
        cluster = ClusterFolder.open(folder, Files.exists(marker) ? Topics.HEARTBEATS.allPartitions() : List.of());
        if (cluster.wasFree()) {
            // Any stores in it are another cluster's.
            Files.deleteIfExists(marker);
        }
    }

    ClusterFolder cluster() {
        return cluster;
    }

    /** For a client that has been made and not started. */
    synchronized void prepare(KafkaStreams client) {
        try {
            // Streams has just opened it to the group.
            PrivateFolders.forOwner(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (isOld()) {
            log.info("Reading the state anew from Kafka, since there is no recent copy here");
            client.cleanUp();
            touch();
        }
    }

    synchronized boolean isOld() {
        long current = Math.max(marker.toFile().lastModified(), unwritten.toEpochMilli());
        return Instant.ofEpochMilli(current).plus(Topics.LONGEST_ABSENCE).isBefore(clock.instant());
    }

    /** Stores that have been old stay so, since running on does not bring back a tombstone. */
    synchronized void noteCurrent() {
        if (!isOld()) {
            touch();
        }
    }

    private void touch() {
        try {
            Files.write(marker, new byte[0]);
            Files.setLastModifiedTime(marker, FileTime.from(clock.instant()));
        } catch (IOException e) {
            unwritten = clock.instant();
            log.warn("Could not write {}, so the next start may read its state anew: {}", marker, e.toString());
        }
    }
}
