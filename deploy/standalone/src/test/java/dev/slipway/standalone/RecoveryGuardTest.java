package dev.slipway.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class RecoveryGuardTest {

    private final int port = Loopback.freePort();
    private final int controllerPort = Loopback.freePort();

    @TempDir
    Path dir;

    @BeforeAll
    static void guard() {
        LogFile.silence();
        RecoveryGuard.install();
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders-0", "__cluster_metadata-0"})
    void aDiskThatIsFullDuringRecoveryCostsNoRecord(String partition) throws Exception {
        EmbeddedBroker crashing = start();
        try (var admin = Admin.create(Map.of("bootstrap.servers", crashing.bootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1)))
                    .all()
                    .get();
        }
        assertThat(offsetOfANewRecord(crashing)).isZero();
        crashing.abandon();
        Path segment = dir.resolve(partition).resolve("00000000000000000000.log");
        byte[] records = Files.readAllBytes(segment);
        // Recovery writes this file anew.
        Path snapshot = lastProducerSnapshot(dir.resolve(partition));
        Files.delete(snapshot);
        Files.createSymbolicLink(snapshot, Path.of("/dev/full"));

        breakOffAtAFatalFault();
        assertThatThrownBy(() -> start().close()).isInstanceOf(RuntimeException.class);

        assertThat(Files.readAllBytes(segment)).startsWith(records);
        Files.deleteIfExists(snapshot);
        try (var broker = start()) {
            assertThat(offsetOfANewRecord(broker)).isOne();
        }
    }

    private EmbeddedBroker start() {
        return EmbeddedBroker.start(dir, port, controllerPort);
    }

    private static void breakOffAtAFatalFault() {
        Thread starter = Thread.currentThread();
        var failed = new AtomicBoolean();
        EmbeddedBroker.insteadOfHalting(() -> {
            if (!failed.getAndSet(true) && !starter.equals(Thread.currentThread())) {
                starter.interrupt();
            }
        });
    }

    private static Path lastProducerSnapshot(Path partition) throws IOException {
        try (Stream<Path> files = Files.list(partition)) {
            return files.filter(file -> file.toString().endsWith(".snapshot"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }

    private static long offsetOfANewRecord(EmbeddedBroker broker) throws Exception {
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            return producer.send(new ProducerRecord<>("orders", "kept")).get().offset();
        }
    }
}
