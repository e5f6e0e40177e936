package dev.slipway.orchestrator.store;

import dev.slipway.schemas.topic.Topic;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** A record for a topic. No value is a tombstone. */
public record Output(
        Topic<?> topic, int partition, String key, @Nullable SpecificRecord value) {

    /** For a topic that is partitioned by its key. */
    public static Output of(Topic<?> topic, String key, @Nullable SpecificRecord value) {
        return new Output(topic, topic.partitionOf(key), key, value);
    }
}
