package dev.slipway.gateway.copy;

import dev.slipway.schemas.topic.Topic;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Says how the records of some topics are laid out in a store. Called by one thread only. */
public interface Projection {

    /** One record of a topic; its value is null for a tombstone. */
    record Change(Topic<?> topic, String key, @Nullable SpecificRecord value, long offset, Instant time) {}

    List<Topic<?>> topics();

    /** A copy with another layout is rebuilt, so raise this with every change to the tables. */
    int layout();

    /** Forgets what is held in memory, and carries on from what the store holds. */
    void resume(Store store);

    /** May throw {@link IllegalArgumentException}, before it changes anything, to have the record skipped. */
    void apply(Change change, Batch batch);

    /** Hears of a record that could not be applied. Its key may be garbage too. */
    default void skipped(Topic<?> topic, String key, Batch batch) {}

    /**
     * Runs after each batch of records has been stored.
     *
     * @param atEnd whether all that is committed to a partition has been applied, so that no transaction is half read
     */
    void tidy(Store store, Batch batch, Predicate<TopicPartition> atEnd);
}
