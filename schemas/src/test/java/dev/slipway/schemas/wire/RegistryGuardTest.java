package dev.slipway.schemas.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.embedded.Loopback;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.store.StoredName;
import dev.slipway.schemas.topic.RecentRecords;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** A Kafka as 0.1.0 leaves it, with two requests and some garbage, beside its own registry and beside others. */
class RegistryGuardTest {

    private static final byte[] GARBAGE =
            ByteBuffer.allocate(9).put((byte) 0).putInt(1 << 30).array();

    @TempDir
    static Path home;

    @AutoClose
    static EmbeddedBroker broker;

    static Map<String, Object> kafka;
    static TopicSetup topics;
    static Request request;
    static byte[] written;

    @TempDir
    Path folder;

    @AutoClose
    EmbeddedRegistry registry;

    private final int port = Loopback.freePort();

    @BeforeAll
    static void writeWithoutAGuard() throws Exception {
        broker = EmbeddedBroker.start(home.resolve("kafka"));
        kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
        topics = new TopicSetup(kafka);
        topics.await();
        try (var own = EmbeddedRegistry.start(home.resolve("registry"));
                var producer = new KafkaProducer<>(kafka, new StringSerializer(), new ByteArraySerializer())) {
            var wire = new WireFormat(new RegistrySettings(own.url(), null, null));
            request = Request.newBuilder().setId("a".repeat(26)).build();
            written = wire.encode(Topics.REQUESTS, request);
            for (byte[] value : List.of(written, GARBAGE, written)) {
                producer.send(new ProducerRecord<>(Topics.REQUESTS.name(), "shop", value))
                        .get();
            }
        }
    }

    @BeforeEach
    void startAnEmptyRegistry() {
        registry = EmbeddedRegistry.start(folder.resolve("empty"), port);
    }

    @Test
    void nothingIsRegisteredInAnEmptyRegistryAndNoRecordIsSkippedUntilTheRightOneIsBack() throws Exception {
        WireFormat orchestrator = service(Role.ORCHESTRATOR);

        assertRefused(() -> prepare(orchestrator), "slipway.requests has the schema ID 1", "has none");
        assertThatThrownBy(() -> orchestrator.decode(Topics.REQUESTS, written))
                .isInstanceOf(RegistryUnavailableException.class);
        assertThat(folder.resolve("empty")).isEmptyDirectory();

        restoreTheRegistry();
        prepare(orchestrator);
        assertThat(orchestrator.decode(Topics.REQUESTS, written)).isEqualTo(request);
    }

    @Test
    void aRegistryInWhichTheIdsMeanSomethingElseIsRefused() {
        new WireFormat(settings()).prepare(List.of(Topics.TOKENS, Topics.REQUESTS), StoredRecords.NONE);

        assertRefused(() -> prepare(service(Role.GATEWAY)), "has another schema");
        assertThatThrownBy(() -> service(Role.NODE).decode(Topics.REQUESTS, written))
                .isInstanceOf(RegistryUnavailableException.class)
                .hasMessageContaining("lacks the subject slipway.cluster.");
    }

    @Test
    void aNodeRegistersNothingAndWaitsForAnOrchestrator() throws Exception {
        restoreTheRegistry();
        WireFormat node = service(Role.NODE);

        assertThatThrownBy(() -> node.prepare(Role.NODE.schemas(), StoredRecords.NONE))
                .hasMessageContaining("may not register");

        prepare(service(Role.ORCHESTRATOR));
        prepare(node);
        assertThat(node.decode(Topics.REQUESTS, written)).isEqualTo(request);
    }

    @Test
    void aMadeUpIdIsSkippedOnlyWhileTheRegistryIsTheClustersOwn() throws Exception {
        restoreTheRegistry();
        WireFormat running = service(Role.ORCHESTRATOR);

        assertThatThrownBy(() -> running.decode(Topics.REQUESTS, GARBAGE))
                .isInstanceOf(UnreadableRecordException.class);
        assertThatThrownBy(() -> running.decode(StoredName.class, GARBAGE))
                .as("in a store")
                .isInstanceOf(RegistryUnavailableException.class);
        assertThatThrownBy(() -> running.decode(Topics.VIEWS, GARBAGE))
                .as("of a type whose schema the registry lacks")
                .isInstanceOf(RegistryUnavailableException.class);

        serve("empty");
        assertRefused(() -> running.decode(Topics.REQUESTS, GARBAGE), "has lost the subject");
    }

    @Test
    void oneRealRecordThatTheRegistryCannotExplainOutweighsAnyNumberThatItCan() {
        var audit =
                new SchemaAudit(id -> Optional.of(request.getSchema()).filter(schema -> id == 1), StoredRecords.NONE);
        List.of(written, written, written, GARBAGE).forEach(value -> audit.examine(Topics.REQUESTS.name(), value));
        assertThat(audit.fault()).isEmpty();

        audit.examine(
                Topics.REQUESTS.name(),
                ByteBuffer.wrap(written.clone()).putInt(1, 2).array());

        assertThat(audit.fault()).get().asString().contains("the schema ID 2");
    }

    private static void assertRefused(ThrowingCallable call, String... words) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        RegistryUnavailableException.class,
                        e -> assertThat(e.isRefusal()).isTrue())
                .hasMessageContainingAll(words);
    }

    private static void prepare(WireFormat wire) {
        wire.prepare(Topics.ALL, StoredRecords.NONE);
    }

    private void restoreTheRegistry() throws Exception {
        FileSystemUtils.copyRecursively(home.resolve("registry"), folder.resolve("restored"));
        serve("restored");
    }

    private void serve(String name) {
        registry.close();
        registry = EmbeddedRegistry.start(folder.resolve(name), port);
    }

    private WireFormat service(Role role) {
        return new WireFormat(
                settings(), null, new RegistryGuard(role, topics, new RecentRecords(kafka), StoredRecords.NONE));
    }

    private RegistrySettings settings() {
        return new RegistrySettings(registry.url(), null, null);
    }
}
