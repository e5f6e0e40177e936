package dev.slipway.orchestrator.state;

import dev.slipway.schemas.topic.Topic;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** A record to send. No value is a tombstone. */
public record Output(
        Topic<?> topic, int partition, String key, @Nullable SpecificRecord value) {

    /** For a topic that is partitioned by its key. */
    public static <T extends SpecificRecord> Output of(Topic<T> topic, String key, @Nullable T value) {
        return new Output(topic, topic.partitionOf(key), key, value);
    }
}
