package dev.slipway.system.benchmark;

import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.WireFormat;
import dev.slipway.system.harness.Platform;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A platform's real topics, read and written as its own services do. */
final class Bus implements AutoCloseable {

    private final UnaryOperator<Map<String, Object>> kafkaSettings;
    private final WireFormat wire;
    private final KafkaProducer<String, byte[]> producer;
    private final List<KafkaConsumer<String, byte[]>> followers = new CopyOnWriteArrayList<>();
    private final AtomicReference<Exception> fault = new AtomicReference<>();

    Bus(Platform platform) {
        this(
                platform::kafkaSettings,
                new RegistrySettings(
                        platform.connection().path("schemaRegistry").asString(),
                        platform.owner().username(),
                        platform.owner().password()));
    }

    /** @param kafkaSettings adds how to reach Kafka to a client's own settings */
    Bus(UnaryOperator<Map<String, Object>> kafkaSettings, RegistrySettings registry) {
        this.kafkaSettings = kafkaSettings;
        wire = new WireFormat(registry);
        producer = new KafkaProducer<>(
                kafkaSettings.apply(Map.of("acks", "all", "linger.ms", 5, "batch.size", 256 << 10)),
                new StringSerializer(),
                new ByteArraySerializer());
    }

    <T extends SpecificRecord> void send(Topic<T> topic, String key, T value) {
        var unused = producer.send(new ProducerRecord<>(topic.name(), key, wire.encode(topic, value)), (sent, e) -> {
            if (e != null) {
                fault.compareAndSet(null, e);
            }
        });
    }

    /** Passes on what is committed from now on, in a thread of its own. The value of a tombstone is null. */
    <T extends SpecificRecord> void follow(Topic<T> topic, BiConsumer<String, T> listener) {
        KafkaConsumer<String, byte[]> consumer = readerAtEnd(topic.allPartitions());
        followers.add(consumer);
        Runnable reading = () -> {
            try (consumer) {
                while (true) {
                    consumer.poll(Duration.ofSeconds(1))
                            .forEach(record -> listener.accept(
                                    record.key(), record.value() == null ? null : wire.decode(topic, record.value())));
                }
            } catch (WakeupException closed) {
                followers.remove(consumer);
            } catch (RuntimeException e) {
                fault.compareAndSet(null, e);
            }
        };
        new Thread(reading, topic.name()).start();
    }

    /** The keys and values that the work has the platform and the nodes write, apart from heartbeats. */
    long bytesWrittenBy(Runnable work) {
        try (KafkaConsumer<String, byte[]> consumer = readerAtEnd(List.of())) {
            List<TopicPartition> partitions = consumer.listTopics().values().stream()
                    .flatMap(List::stream)
                    .filter(partition -> partition.topic().matches("slipway\\.(?!.*(heartbeats|node)).*"))
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .toList();
            seekToEnd(consumer, partitions);
            work.run();
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            long bytes = 0;
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    bytes += record.serializedKeySize() + Math.max(0, record.serializedValueSize());
                }
            }
            return bytes;
        }
    }

    /** Fails if anything could not be sent or read. */
    @Override
    public void close() {
        followers.forEach(KafkaConsumer::wakeup);
        producer.close();
        if (fault.get() != null) {
            throw new AssertionError("The benchmark lost touch with Kafka", fault.get());
        }
    }

    private KafkaConsumer<String, byte[]> readerAtEnd(List<TopicPartition> partitions) {
        var consumer = new KafkaConsumer<>(
                kafkaSettings.apply(Map.of("isolation.level", "read_committed")),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        seekToEnd(consumer, partitions);
        return consumer;
    }

    private static void seekToEnd(KafkaConsumer<String, byte[]> consumer, List<TopicPartition> partitions) {
        consumer.assign(partitions);
        consumer.endOffsets(partitions).forEach(consumer::seek);
    }
}
