package dev.slipway.gateway.copy;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.time.Instant;
import java.util.Optional;
import org.apache.avro.SchemaNormalization;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a store remembers of itself: what it is a copy of, how far it has come, and when it was last whole. */
final class Bookmarks {

    private static final Logger log = LoggerFactory.getLogger(Bookmarks.class);
    private static final Table<String> MARKS = Table.ofText("bookmark");
    private static final String FORMAT = "format";
    private static final String SOURCE = "source";
    private static final String WHOLE_AT = "whole-at";

    private final Store store;
    private final String format;
    private final boolean hasTombstones;

    /** Empties a store that another release laid out, since its values cannot be read. */
    Bookmarks(Store store, Projection projection) {
        this.store = store;
        hasTombstones = projection.topics().stream().anyMatch(Topic::compacted);
        format = projection.layout() + " "
                + projection.topics().stream()
                        .map(topic -> SchemaNormalization.parsingFingerprint64(AvroBytes.schemaOf(topic.type())))
                        .toList();
        if (store.get(MARKS, FORMAT).filter(found -> !found.equals(format)).isPresent()) {
            discard("another release wrote it");
        }
    }

    /** Empties the store unless it can carry on as a copy of this source. */
    void attach(String source, Instant now, Batch batch) {
        if (store.get(MARKS, SOURCE).filter(found -> !found.equals(source)).isPresent()) {
            discard("it belongs to another Kafka cluster, or to topics that were deleted");
        }
        if (hasTombstones
                && wholeAt()
                        .filter(time -> time.plus(Topics.LONGEST_ABSENCE).isBefore(now))
                        .isPresent()) {
            discard("it has been out of date for too long");
        }
        batch.put(MARKS, FORMAT, format);
        batch.put(MARKS, SOURCE, source);
    }

    void discard(String reason) {
        log.warn("Rebuilding a local copy, because {}", reason);
        store.clear();
    }

    Optional<Long> position(TopicPartition partition) {
        return store.get(MARKS, partition.toString()).map(Long::valueOf);
    }

    void setPosition(TopicPartition partition, long position, Batch batch) {
        batch.put(MARKS, partition.toString(), Long.toString(position));
    }

    Optional<Instant> wholeAt() {
        return store.get(MARKS, WHOLE_AT).map(Instant::parse);
    }

    void setWholeAt(Instant time, Batch batch) {
        batch.put(MARKS, WHOLE_AT, time.toString());
    }
}
