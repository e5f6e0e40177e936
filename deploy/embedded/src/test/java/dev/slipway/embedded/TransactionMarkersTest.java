package dev.slipway.embedded;

import static dev.slipway.embedded.Reading.readUpToLast;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionMarkersTest {

    private static final ListenerName LISTENER = ListenerName.normalised("PLAINTEXT");
    private static final List<String> TOPICS = List.of("committed", "aborted", "sibling", "alone");

    private final int port = Loopback.freePort();
    private final int controllerPort = Loopback.freePort();

    @TempDir
    Path dir;

    @Test
    void aPartitionWhoseBrokerIsFencedIsWaitedForAndADeletedOneIsNot() throws Exception {
        KRaftMetadataCache metadata;
        try (var broker = start()) {
            createTopics(broker);
            metadata = broker.metadata();
            await().until(() -> metadata.contains("committed"));
        }

        assertThat(metadata.getPartitionLeaderEndpoint("committed", 0, LISTENER))
                .contains(Node.noNode());
        assertThat(metadata.getPartitionLeaderEndpoint("deleted", 0, LISTENER)).isEmpty();

        var kafkasOwn = new KRaftMetadataCache(1, () -> KRaftVersion.KRAFT_VERSION_0);
        kafkasOwn.setImage(metadata.currentImage());
        assertThat(kafkasOwn.getPartitionLeaderEndpoint("committed", 0, LISTENER))
                .as("Kafka's own answer. Once it waits too, LeaderAwaitingCache and KafkaNode can go")
                .isEmpty();
    }

    @Test
    void aTransactionWhoseMarkerWasSkippedEndsAsTheCoordinatorDecided() throws Exception {
        try (var broker = start();
                var producer = producer(broker, Map.of("transactional.id", "test"))) {
            createTopics(broker);
            producer.initTransactions();
            producer.beginTransaction();
            TOPICS.forEach(topic -> producer.send(new ProducerRecord<>(topic, "first")));
            producer.commitTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("aborted", "second")).get();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("committed", "second"));
            producer.commitTransaction();
            // A new producer is let in only once the coordinator has completed the last transaction.
            try (var next = producer(broker, Map.of("transactional.id", "test"))) {
                next.initTransactions();
            }
        }
        removeLastMarker("committed");
        Files.write(removeLastMarker("aborted").toPath(), new byte[40], StandardOpenOption.APPEND);
        Files.delete(dir.resolve(SkippedMarkers.DONE));

        try (var broker = start();
                var producer = producer(broker, Map.of())) {
            TOPICS.forEach(topic -> producer.send(new ProducerRecord<>(topic, "last")));

            assertThat(readUpToLast(broker, "committed")).containsExactly("first", "second", "last");
            assertThat(readUpToLast(broker, "aborted")).containsExactly("first", "last");
        }
    }

    @Test
    void afterCompactionASiblingsMarkerOrTheLastRecordTellsTheOutcome() throws Exception {
        try (var broker = start();
                var first = transactional(broker, "first");
                var second = transactional(broker, "second")) {
            createTopics(broker);
            begin(first, "committed", "sibling").commitTransaction();
            // The last record of this producer, which says nothing about the commit before it.
            begin(first, "aborted").abortTransaction();
            begin(second, "alone").commitTransaction();
            awaitCompletion(broker, "first", "second");
        }
        for (String topic : List.of("committed", "aborted", "alone")) {
            removeLastMarker(topic);
        }
        compactTheCoordinatorsLog();
        Files.delete(dir.resolve(SkippedMarkers.DONE));

        try (var broker = start();
                var producer = producer(broker, Map.of())) {
            TOPICS.forEach(topic -> producer.send(new ProducerRecord<>(topic, "last")));

            assertThat(readUpToLast(broker, "committed")).containsExactly("first", "last");
            assertThat(readUpToLast(broker, "aborted")).containsExactly("last");
            assertThat(readUpToLast(broker, "alone")).containsExactly("first", "last");
        }
        assertThat(dir.resolve(SkippedMarkers.DONE)).exists();
    }

    @Test
    void anOngoingTransactionIsLeftToTheCoordinatorAndOneWithoutATraceKeepsTheFolderUnchecked() throws Exception {
        try (var broker = start();
                var forgotten = transactional(broker, "forgotten");
                var ongoing = transactional(broker, "ongoing")) {
            createTopics(broker);
            begin(forgotten, "alone").commitTransaction();
            begin(forgotten, "aborted").abortTransaction();
            awaitCompletion(broker, "forgotten");
            begin(ongoing, "sibling").close(Duration.ZERO);
        }
        compactTheCoordinatorsLog();
        Path done = dir.resolve(SkippedMarkers.DONE);
        Files.delete(done);

        SkippedMarkers.write(dir);
        assertThat(done).exists();
        assertThat(markersIn("sibling")).isZero();

        removeLastMarker("alone");
        Files.delete(done);

        SkippedMarkers.write(dir);
        assertThat(done).doesNotExist();
        assertThat(markersIn("alone")).isZero();
    }

    private long markersIn(String topic) throws IOException {
        List<RecordBatch> batches = new ArrayList<>();
        PartitionLog.read(dir.resolve(topic + "-0"), batches::add);
        return batches.stream().filter(RecordBatch::isControlBatch).count();
    }

    /** Leaves the last record of each transactional ID, as the cleaner does once the segment has rolled. */
    private void compactTheCoordinatorsLog() throws IOException {
        Path folder = dir.resolve("__transaction_state-0");
        Map<ByteBuffer, ByteBuffer> lastByKey = new LinkedHashMap<>();
        PartitionLog.read(folder, batch -> {
            ByteBuffer key = batch.iterator().next().key();
            ByteBuffer bytes = ByteBuffer.allocate(batch.sizeInBytes());
            batch.writeTo(bytes);
            lastByKey.remove(key);
            lastByKey.put(key, bytes);
        });
        try (var segment =
                Files.newOutputStream(PartitionLog.segments(folder).get(0).toPath())) {
            for (ByteBuffer batch : lastByKey.values()) {
                segment.write(batch.array());
            }
        }
    }

    private static KafkaProducer<String, String> transactional(EmbeddedBroker broker, String id) {
        var producer = producer(broker, Map.of("transactional.id", id));
        producer.initTransactions();
        return producer;
    }

    private static KafkaProducer<String, String> begin(KafkaProducer<String, String> producer, String... topics)
            throws Exception {
        producer.beginTransaction();
        for (String topic : topics) {
            producer.send(new ProducerRecord<>(topic, "first")).get();
        }
        return producer;
    }

    private static void awaitCompletion(EmbeddedBroker broker, String... ids) {
        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> admin.describeTransactions(List.of(ids)).all().get().values().stream()
                            .allMatch(transaction -> transaction.state().name().startsWith("COMPLETE")));
        }
    }

    private EmbeddedBroker start() {
        return EmbeddedBroker.start(dir, port, controllerPort);
    }

    /** Leaves the partition as if the marker had never come, and gives its segment. */
    private File removeLastMarker(String topic) throws IOException {
        Path folder = dir.resolve(topic + "-0");
        List<RecordBatch> batches = new ArrayList<>();
        File segment = PartitionLog.segments(folder).get(0);
        try (FileRecords records = FileRecords.open(segment)) {
            records.batches().forEach(batches::add);
            RecordBatch last = batches.get(batches.size() - 1);
            assertThat(last.isControlBatch()).isTrue();
            records.truncateTo(records.sizeInBytes() - last.sizeInBytes());
        }
        try (Stream<Path> files = Files.list(folder)) {
            files.map(Path::toFile)
                    .filter(file -> file.getName().matches(".*\\.(snapshot|txnindex)"))
                    .forEach(file -> assertThat(file.delete()).isTrue());
        }
        return segment;
    }

    private static void createTopics(EmbeddedBroker broker) throws Exception {
        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            admin.createTopics(TOPICS.stream()
                            .map(topic -> new NewTopic(topic, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
    }

    private static KafkaProducer<String, String> producer(EmbeddedBroker broker, Map<String, Object> more) {
        var settings = new HashMap<>(more);
        settings.put("bootstrap.servers", broker.bootstrapServers());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }
}
