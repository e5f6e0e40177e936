package dev.slipway.standalone.backup;

import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Asks Kafka for offsets and committed records. Every call has a time limit. For one thread. */
final class KafkaClient implements AutoCloseable {

    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private static final Duration POLL = Duration.ofMillis(50);

    private final Admin admin;
    private final KafkaConsumer<String, byte[]> consumer;
    private final String servers;

    interface Visitor {
        void visit(ConsumerRecord<String, byte[]> record) throws IOException;
    }

    KafkaClient(Stores stores) {
        servers = String.join(",", stores.kafka().getBootstrapServers());
        Map<String, Object> settings = stores.consumer();
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
        settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer());
        admin = Admin.create(stores.admin());
    }

    Set<String> topics() throws InterruptedException {
        return answer(admin.listTopics().names());
    }

    void create(List<NewTopic> topics) throws InterruptedException {
        answer(admin.createTopics(topics).all());
    }

    List<TopicPartition> partitionsOf(Collection<String> topics) throws InterruptedException {
        return answer(admin.describeTopics(topics).allTopicNames()).values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(one -> new TopicPartition(topic.name(), one.partition())))
                .toList();
    }

    /** Up to where each partition can be read now. */
    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) throws InterruptedException {
        return ends(partitions, IsolationLevel.READ_COMMITTED);
    }

    /** Empty while a transaction is open in any of them. */
    Optional<Map<TopicPartition, Long>> settledEnds(Collection<TopicPartition> partitions) throws InterruptedException {
        return Optional.of(ends(partitions)).filter(ends(partitions, IsolationLevel.READ_UNCOMMITTED)::equals);
    }

    /** Waits for a transaction that is committing any. */
    Map<TopicPartition, Long> offsetsOf(String group) throws InterruptedException {
        return answer(admin.listConsumerGroupOffsets(group, new ListConsumerGroupOffsetsOptions().requireStable(true))
                        .partitionsToOffsetAndMetadata())
                .entrySet()
                .stream()
                .filter(partition -> partition.getValue() != null)
                .collect(Collectors.toMap(
                        Map.Entry::getKey, partition -> partition.getValue().offset()));
    }

    /** @param starts a partition that it lacks is read from its beginning */
    void read(Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends, Visitor visitor) throws IOException {
        Map<TopicPartition, Long> left = new HashMap<>(ends);
        left.entrySet().removeIf(end -> end.getValue() <= starts.getOrDefault(end.getKey(), 0L));
        consumer.assign(List.copyOf(left.keySet()));
        left.keySet().forEach(partition -> consumer.seek(partition, starts.getOrDefault(partition, 0L)));
        long unread = Long.MAX_VALUE;
        long lastProgress = System.nanoTime();
        while (!left.isEmpty()) {
            for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
                if (record.offset() < left.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                    visitor.visit(record);
                }
            }
            left.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
            long stillUnread = left.entrySet().stream()
                    .mapToLong(end -> end.getValue() - consumer.position(end.getKey()))
                    .sum();
            if (stillUnread < unread) {
                unread = stillUnread;
                lastProgress = System.nanoTime();
            } else if (System.nanoTime() - lastProgress > TIMEOUT.toNanos()) {
                throw silent();
            }
        }
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        admin.close(Duration.ZERO);
    }

    private Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions, IsolationLevel level)
            throws InterruptedException {
        Map<TopicPartition, OffsetSpec> latest =
                partitions.stream().collect(Collectors.toMap(Function.identity(), any -> OffsetSpec.latest()));
        return answer(admin.listOffsets(latest, new ListOffsetsOptions(level)).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, end -> end.getValue().offset()));
    }

    private <T> T answer(Future<T> call) throws InterruptedException {
        try {
            return call.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            throw silent();
        } catch (ExecutionException e) {
            throw new CannotRunException(
                    "Kafka at %s has failed a call: %s.".formatted(servers, CannotRunException.reason(e)), e);
        }
    }

    private CannotRunException silent() {
        return new CannotRunException("Kafka at %s gave no answer for %d s.".formatted(servers, TIMEOUT.toSeconds()));
    }
}
