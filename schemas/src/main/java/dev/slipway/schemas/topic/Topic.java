package dev.slipway.schemas.topic;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A topic with string keys and values of one Avro type.
 *
 * @param retention how long a record is kept, or null if the topic is compacted
 */
public record Topic<T extends SpecificRecord>(
        String name,
        Class<T> type,
        int partitions,
        @Nullable Duration retention) {

    public boolean compacted() {
        return retention == null;
    }

    /** The partition that Kafka's default partitioner gives this key: an environment's or a node's name. */
    public int partitionOf(String key) {
        return Utils.toPositive(Utils.murmur2(key.getBytes(StandardCharsets.UTF_8))) % partitions;
    }

    Topic<T> withPartitions(int count) {
        return new Topic<>(name, type, count, retention);
    }

    public List<TopicPartition> allPartitions() {
        return IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }
}
