package dev.slipway.gateway;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.embedded.Loopback;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.WireFormat;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real broker and registry, on which the test plays the orchestrator and the nodes. */
final class TestCluster implements AutoCloseable {

    private final Path folder;
    private final int port = Loopback.freePort();
    private final int controllerPort = Loopback.freePort();
    private final EmbeddedRegistry registry;
    private final WireFormat wire;
    private EmbeddedBroker broker;
    private KafkaProducer<String, byte[]> producer;

    TestCluster(Path folder) {
        this.folder = folder;
        registry = EmbeddedRegistry.start(folder.resolve("registry"));
        wire = new WireFormat(new RegistrySettings(registry.url(), null, null));
        startBroker("kafka");
    }

    /** On the same port. Another name makes it another cluster. */
    void startBroker(String name) {
        broker = EmbeddedBroker.start(folder.resolve(name), port, controllerPort);
        try {
            new TopicSetup(Map.of("bootstrap.servers", broker.bootstrapServers())).await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "transactional.id",
                        "test",
                        "linger.ms",
                        0,
                        "retry.backoff.ms",
                        10),
                new StringSerializer(),
                new ByteArraySerializer());
        producer.initTransactions();
    }

    void stopBroker() {
        producer.close(Duration.ZERO);
        broker.close();
        broker = null;
    }

    List<String> settings() {
        return List.of(
                "spring.kafka.bootstrap-servers=127.0.0.1:" + port, "slipway.schema-registry.url=" + registry.url());
    }

    /** A null value is a tombstone. */
    <T extends SpecificRecord> ProducerRecord<String, byte[]> record(Topic<T> topic, String key, T value) {
        return new ProducerRecord<>(topic.name(), key, value == null ? null : wire.encode(topic, value));
    }

    <T extends SpecificRecord> void write(Topic<T> topic, String key, T value) {
        commit(List.of(record(topic, key, value)));
    }

    /** One step of the orchestrator. */
    void write(Views.Keyed... views) {
        commit(records(views));
    }

    /** A step that the orchestrator did not live to commit. */
    void abort(Views.Keyed... views) {
        producer.beginTransaction();
        records(views).forEach(producer::send);
        producer.flush();
        producer.abortTransaction();
    }

    /** Returns once readers can see it: a commit's markers are written after it has been acknowledged. */
    void commit(List<ProducerRecord<String, byte[]>> records) {
        producer.beginTransaction();
        var sent = records.stream().map(producer::send).toList();
        producer.commitTransaction();
        Map<TopicPartition, Long> last = new HashMap<>();
        for (var future : sent) {
            try {
                var place = future.get();
                last.put(new TopicPartition(place.topic(), place.partition()), place.offset());
            } catch (InterruptedException | ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
        try (var consumer = consumer()) {
            Eventually.until(() -> consumer.endOffsets(last.keySet()).entrySet().stream()
                    .allMatch(end -> end.getValue() > last.get(end.getKey())));
        }
    }

    /** All values with this key so far, by offset. */
    <T extends SpecificRecord> NavigableMap<Long, T> read(Topic<T> topic, String key) {
        var partition = new TopicPartition(topic.name(), topic.partitionOf(key));
        NavigableMap<Long, T> values = new TreeMap<>();
        try (var consumer = consumer()) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            while (consumer.position(partition) < end) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    if (key.equals(record.key())) {
                        values.put(record.offset(), wire.decode(topic, record.value()));
                    }
                }
            }
        }
        return values;
    }

    List<Request> requests(String environment) {
        return List.copyOf(read(Topics.REQUESTS, environment).values());
    }

    @Override
    public void close() {
        if (broker != null) {
            stopBroker();
        }
        registry.close();
    }

    private List<ProducerRecord<String, byte[]>> records(Views.Keyed... views) {
        return Arrays.stream(views)
                .map(keyed -> new ProducerRecord<>(
                        Topics.VIEWS.name(),
                        Topics.VIEWS.partitionOf(keyed.key().environment()),
                        keyed.key().toString(),
                        keyed.view() == null ? null : wire.encode(Topics.VIEWS, keyed.view())))
                .toList();
    }

    private KafkaConsumer<String, byte[]> consumer() {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "isolation.level",
                        "read_committed",
                        "fetch.max.wait.ms",
                        5,
                        "enable.metrics.push",
                        false),
                new StringDeserializer(),
                new ByteArrayDeserializer());
    }
}
