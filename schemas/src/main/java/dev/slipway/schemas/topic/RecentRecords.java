package dev.slipway.schemas.topic;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the last records in each partition of some topics. */
public final class RecentRecords {

    private static final int OFFSETS_PER_PARTITION = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(50);

    private final Map<String, Object> properties;

    public RecentRecords(Map<String, Object> consumerProperties) {
        properties = new HashMap<>(consumerProperties);
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        // A transaction that a crash has left open must not hide anything.
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
        properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
    }

    /**
     * Gives the visitor each value with its topic. Topics that do not exist are left out.
     *
     * @throws KafkaException if Kafka does not answer in time
     */
    public void visit(List<String> topics, BiConsumer<String, byte[]> visitor) {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        var consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            List<TopicPartition> partitions = topics.stream()
                    .flatMap(topic -> consumer.partitionsFor(topic, TIMEOUT).stream())
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(partitions, TIMEOUT));
            ends.values().removeIf(end -> end == 0);
            consumer.assign(List.copyOf(ends.keySet()));
            ends.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - OFFSETS_PER_PARTITION)));
            while (!ends.isEmpty()) {
                if (System.nanoTime() - deadline > 0) {
                    throw new TimeoutException("no answer for " + ends.keySet());
                }
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    if (record.value() != null) {
                        visitor.accept(record.topic(), record.value());
                    }
                }
                ends.entrySet().removeIf(end -> consumer.position(end.getKey(), TIMEOUT) >= end.getValue());
            }
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
