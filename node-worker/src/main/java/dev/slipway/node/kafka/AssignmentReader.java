package dev.slipway.node.kafka;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.AssignmentListener;
import dev.slipway.node.control.Assignments;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.KafkaRefusedException;
import dev.slipway.schemas.topic.MetadataWatch;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistryUnavailableException;
import dev.slipway.schemas.wire.UnreadableRecordException;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.stereotype.Component;

/**
 * Follows this node's partition of the assignments. Whenever it is behind, it reads to the end first and passes on only
 * the last word for each instance, so that the node never acts on history.
 */
@Component
final class AssignmentReader {

    private static final Logger log = LoggerFactory.getLogger(AssignmentReader.class);
    private static final Duration IDLE_POLL = Duration.ofSeconds(30);
    private static final Duration BUSY_POLL = Duration.ofMillis(2);
    private static final Duration REGISTRY_PAUSE = Duration.ofMillis(500);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

    private final String node;
    private final TopicPartition partition;
    private final Map<String, Object> properties;
    private final WireFormat format;
    private final Connection connection;
    private final ClockSteps clock;
    private final Clock wallClock;
    private volatile long lag;

    AssignmentReader(
            NodeSettings settings,
            TopicSettings topics,
            KafkaProperties kafka,
            WireFormat format,
            Connection connection,
            ClockSteps clock,
            Clock wallClock) {
        this.node = settings.id();
        this.format = format;
        this.connection = connection;
        this.clock = clock;
        this.wallClock = wallClock;
        partition = new TopicPartition(
                Topics.ASSIGNMENTS.name(), topics.assignments().partitionOf(node));
        properties = new HashMap<>(KafkaConfigBuilder.of(kafka).consumer().build());
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.put(ConsumerConfig.CLIENT_ID_CONFIG, "slipway-node-" + node);
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, Topics.IDLE_FETCH_MILLIS);
    }

    /** How many records it had yet to read when it last heard from Kafka. */
    long lag() {
        return lag;
    }

    /** Reads until the thread is interrupted. After any fault, or a long time without Kafka, it starts again from the beginning. */
    void follow(AssignmentListener listener) throws InterruptedException {
        while (true) {
            try {
                connection.establish();
                read(listener);
            } catch (WakeupException clockWasSetBack) {
                log.debug("Reading the assignments anew");
            } catch (KafkaRefusedException e) {
                log.error("Cannot read the assignments: {}", e.getMessage());
                Thread.sleep(RETRY_PAUSE.toMillis());
            } catch (RuntimeException e) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                log.error("Could not read the assignments; workloads keep running, and it will be tried again", e);
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
        }
    }

    private void read(AssignmentListener listener) throws InterruptedException {
        var metadata = new MetadataWatch();
        var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), metadata);
        Runnable stopListening = clock.whenSetBack(consumer::wakeup);
        try {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            long end = Objects.requireNonNull(
                    consumer.endOffsets(List.of(partition)).get(partition));
            Map<AssignmentKey, Assignment> latest = new LinkedHashMap<>();
            Set<AssignmentKey> unreadable = new HashSet<>();
            while (consumer.position(partition) < end) {
                lag = end - consumer.position(partition);
                collect(consumer.poll(Duration.ofMillis(20)), latest, unreadable);
            }
            lag = 0;
            confirmCluster(metadata);
            listener.caughtUp(Map.copyOf(latest), Set.copyOf(unreadable));
            latest.clear();
            var freshness = new PositionFreshness(wallClock, () -> consumer.endOffsets(List.of(partition), IDLE_POLL));
            while (freshness.isRecent()) {
                collect(consumer.poll(latest.isEmpty() ? IDLE_POLL : BUSY_POLL), latest, unreadable);
                lag = Math.max(0, consumer.currentLag(partition).orElse(0));
                if (lag == 0) {
                    confirmCluster(metadata);
                    latest.forEach(listener::assigned);
                    latest.clear();
                }
            }
        } finally {
            stopListening.run();
            // An interrupted thread could not close it.
            boolean interrupted = Thread.interrupted();
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Another topic of the same name would have this node stop everything, or run what a stranger has assigned. */
    private void confirmCluster(MetadataWatch metadata) throws InterruptedException {
        if (metadata.takeUpdate()) {
            connection.establish();
        }
    }

    private void collect(
            ConsumerRecords<String, byte[]> records,
            Map<AssignmentKey, Assignment> latest,
            Set<AssignmentKey> unreadable)
            throws InterruptedException {
        for (ConsumerRecord<String, byte[]> record : records) {
            if (record.key() == null || !record.key().startsWith(node + "/")) {
                continue;
            }
            try {
                AssignmentKey key = AssignmentKey.parse(record.key());
                unreadable.add(key);
                latest.put(
                        key,
                        record.value() == null
                                ? Assignments.nothing(key)
                                : Assignments.checked(key, decode(record.value())));
                unreadable.remove(key);
            } catch (UnreadableRecordException | IllegalArgumentException e) {
                log.error("Skipped the assignment at offset {} of {}: {}", record.offset(), partition, e.getMessage());
            }
        }
    }

    private Assignment decode(byte[] value) throws InterruptedException {
        while (true) {
            try {
                return format.decode(Topics.ASSIGNMENTS, value);
            } catch (RegistryUnavailableException e) {
                log.warn("{}", e.getMessage());
                Thread.sleep(REGISTRY_PAUSE.toMillis());
            }
        }
    }
}
