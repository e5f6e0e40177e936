package dev.slipway.embedded;

import static dev.slipway.embedded.Reading.readUpToLast;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.storage.internals.log.LogFileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a broker whole when the disk under its indexes fills up. */
class FullDiskTest {

    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    /** Each batch of this size gets an entry in the index. */
    private static final String PADDING = " ".repeat(5_000);

    private final int port = Loopback.freePort();
    private final int controllerPort = Loopback.freePort();

    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void batchesThatWereRefusedCostNoneThatWasAcknowledged(boolean rolledSince) throws Exception {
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
        if (rolledSince) {
            Files.createFile(LogFileUtils.logFile(dir.resolve(ORDERS.toString()).toFile(), 3)
                    .toPath());
        }

        try (var broker = start()) {
            send(broker, "last");
            assertThat(readUpToLast(broker, ORDERS.topic())).containsExactly("first", "second", "third", "last");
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

    @Test
    void anIndexThatGotNoSpaceIsTriedAgainAndCostsNoOtherItsOwn() throws Exception {
        Map<File, Long> segments = new HashMap<>();
        for (int offset = 0; offset < 8; offset++) {
            segments.put(LogFileUtils.logFile(dir.toFile(), offset), 0L);
            Files.createFile(LogFileUtils.timeIndexFile(dir.toFile(), offset).toPath());
            Files.createDirectory(
                    LogFileUtils.offsetIndexFile(dir.toFile(), offset).toPath());
        }
        var space = new IndexSpace(Duration.ZERO);

        space.keepAheadOf(segments);
        assertThat(indexes())
                .filteredOn(Files::isRegularFile)
                .hasSize(8)
                .allSatisfy(index -> assertThat(bytesOnDisk(index)).isGreaterThanOrEqualTo(16 << 10));

        for (Path folder : indexes().stream().filter(Files::isDirectory).toList()) {
            Files.delete(folder);
            Files.createFile(folder);
        }
        space.keepAheadOf(segments);
        assertThat(indexes())
                .hasSize(16)
                .allSatisfy(index -> assertThat(bytesOnDisk(index)).isGreaterThanOrEqualTo(16 << 10));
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
}
