package dev.slipway.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What keeps a broker whole when the disk under its indexes fills up. */
class FullDiskTest {

    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    /** Each batch of this size gets an entry in the index. */
    private static final String PADDING = " ".repeat(5_000);

    private final int port = Loopback.freePort();
    private final int controllerPort = Loopback.freePort();

    @TempDir
    Path dir;

    @Test
    void batchesThatWereRefusedCostNoneThatWasAcknowledged() throws Exception {
        EmbeddedBroker failing = start();
        createTopic(failing);
        send(failing, "first");
        failing.abandon();
        try (FileRecords segment = FileRecords.open(PartitionLog.lastSegment(dir.resolve(ORDERS.toString())))) {
            segment.append(batch(1, "refused"));
            segment.append(batch(1, "refused again"));
            segment.append(batch(1, "second"));
            segment.append(batch(2, "third"));
        }

        try (var broker = start()) {
            send(broker, "last");
            assertThat(readUpToLast(broker)).containsExactly("first", "second", "third", "last");
        }
    }

    @Test
    void everyIndexHasDiskSpaceForItsNextEntries() throws Exception {
        try (var broker = start()) {
            createTopic(broker);
            send(broker, "first");

            broker.claimSpaceForIndexes();
            assertThat(indexes())
                    .hasSize(4)
                    .allSatisfy(index -> assertThat(bytesOnDisk(index)).isGreaterThanOrEqualTo(16 << 10));

            for (int i = 0; i < 5; i++) {
                send(broker, "x".repeat(900_000));
            }
            broker.claimSpaceForIndexes();
            assertThat(indexes())
                    .filteredOn(index -> index.getParent().endsWith(ORDERS.toString()))
                    .hasSize(2)
                    .allSatisfy(index -> assertThat(bytesOnDisk(index)).isGreaterThanOrEqualTo(32 << 10));
        }
    }

    private EmbeddedBroker start() {
        return EmbeddedBroker.start(dir, port, controllerPort);
    }

    private List<Path> indexes() throws IOException {
        try (Stream<Path> files = Files.walk(dir)) {
            return files.filter(file -> file.toString().matches(".*\\.(time)?index"))
                    .toList();
        }
    }

    private static long bytesOnDisk(Path file) throws IOException {
        Process du = new ProcessBuilder("du", "--block-size=1", file.toString()).start();
        return Long.parseLong(du.inputReader().readLine().split("\t")[0]);
    }

    private static MemoryRecords batch(long offset, String value) {
        var record = new SimpleRecord(System.currentTimeMillis(), (value + PADDING).getBytes(UTF_8));
        return MemoryRecords.withRecords(offset, Compression.NONE, 0, record);
    }

    private static void createTopic(EmbeddedBroker broker) throws Exception {
        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic(ORDERS.topic(), 1, (short) 1)))
                    .all()
                    .get();
        }
    }

    private static void send(EmbeddedBroker broker, String value) throws Exception {
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            producer.send(new ProducerRecord<>(ORDERS.topic(), value + PADDING)).get();
        }
    }

    private static List<String> readUpToLast(EmbeddedBroker broker) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.bootstrapServers(), "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(ORDERS));
            List<String> values = new ArrayList<>();
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> values.add(record.value().strip()));
                return values.contains("last");
            });
            return values;
        }
    }
}
