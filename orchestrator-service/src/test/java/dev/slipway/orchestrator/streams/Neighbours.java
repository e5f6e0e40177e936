package dev.slipway.orchestrator.streams;

import static org.awaitility.Awaitility.await;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.orchestrator.environment.Tables;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.schemas.wire.WireFormat;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A real broker and a registry for orchestrators to run on, and the means to play the gateway and the nodes. */
final class Neighbours implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofSeconds(40);

    final KafkaProducer<String, byte[]> producer;

    private final List<ConsumerRecord<String, byte[]>> seen = new ArrayList<>();
    private final EmbeddedBroker broker;
    private final EmbeddedRegistry registry;
    private final WireFormat wire;
    private final KafkaConsumer<String, byte[]> consumer;

    Neighbours(Path folder) throws Exception {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        registry = EmbeddedRegistry.start(folder.resolve("registry"));
        wire = new WireFormat(new RegistrySettings(registry.url(), null, null));
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers()),
                new StringSerializer(),
                new ByteArraySerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(Topics.ALL.stream()
                .flatMap(topic -> topic.allPartitions().stream())
                .toList());
    }

    @Override
    public void close() {
        consumer.close();
        producer.close();
        registry.close();
        broker.close();
    }

    ConfigurableApplicationContext start(SpringApplicationBuilder orchestrator, Path state, String... settings) {
        Stream<String> usual = Stream.of(
                "--server.port=0",
                "--server.address=127.0.0.1",
                "--logging.level.org.apache.kafka=warn",
                "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                "--slipway.schema-registry.url=" + registry.url(),
                "--slipway.orchestrator.data-dir=" + state);
        return orchestrator.run(Stream.concat(usual, Stream.of(settings)).toArray(String[]::new));
    }

    Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
    }

    /** Returns once the orchestrator has got to the end of the environment's requests. */
    void awaitTurnOf(String environment, String marker) {
        byte[] garbage = marker.getBytes(StandardCharsets.UTF_8);
        producer.send(new ProducerRecord<>(
                Topics.REQUESTS.name(), Topics.REQUESTS.partitionOf(environment), marker, garbage));
        awaitRecord(Topics.DEAD_LETTERS, letter -> marker.equals(letter.getKey()));
    }

    void heartbeat(String node) {
        Heartbeat beat = Heartbeat.newBuilder()
                .setWorkerId(node)
                .setTypes(List.of("process"))
                .build();
        send(Topics.HEARTBEATS, node, new NodeSignal(SignalKind.HEARTBEAT, node, beat, null, false, null, false));
    }

    /** For that environment's partition alone. */
    void changeFleetOf(String environment, String key, FleetChange change) {
        producer.send(new ProducerRecord<>(
                Topics.FLEET_CHANGES.name(),
                Topics.REQUESTS.partitionOf(environment),
                key,
                wire.encode(Topics.FLEET_CHANGES, change)));
        producer.flush();
    }

    void deploy(String environment, String id, String node) {
        var plan = new Plan(
                List.of(Workload.newBuilder()
                        .setName("web")
                        .setCommand(List.of("web"))
                        .setNode(node)
                        .build()),
                null);
        send(
                Topics.REQUESTS,
                environment,
                Request.newBuilder()
                        .setKind(RequestKind.DEPLOY)
                        .setId(id)
                        .setEnvironment(environment)
                        .setPlan(plan)
                        .build());
    }

    static StageEvent running(Assignment assignment) {
        return StageEvent.newBuilder()
                .setKind(StageEventKind.STAGE)
                .setEnvironment(assignment.getEnvironment())
                .setWorkload(assignment.getWorkload())
                .setNode(assignment.getNode())
                .setGeneration(assignment.getGenerations().get(0).getNumber())
                .setStage(Stage.RUNNING)
                .setEstablished(true)
                .setHealthy(true)
                .build();
    }

    <T extends SpecificRecord> void send(Topic<T> topic, String key, T value) {
        producer.send(new ProducerRecord<>(topic.name(), key, wire.encode(topic, value)));
        producer.flush();
    }

    /** Puts a record into the changelog, as an earlier release's orchestrator did. */
    void store(StoredEnvironment environment) {
        producer.send(new ProducerRecord<>(
                "slipway.orchestrator-environments-changelog",
                Topics.REQUESTS.partitionOf(environment.getName()),
                Tables.HEADERS.key(environment.getName()).text(),
                wire.encode(StoredRecords.topicOf(environment.getSchema()), environment)));
        producer.flush();
    }

    /** Keeps the node {@code far} alive meanwhile. */
    <T extends SpecificRecord> T awaitRecord(Topic<T> topic, Predicate<T> wanted) {
        return await().atMost(PATIENCE)
                .pollInSameThread()
                .until(
                        () -> {
                            heartbeat("far");
                            consumer.poll(Duration.ofMillis(100)).forEach(seen::add);
                            return seen(topic).filter(wanted).findFirst();
                        },
                        Optional::isPresent)
                .orElseThrow();
    }

    <T extends SpecificRecord> Stream<T> seen(Topic<T> topic) {
        return seen.stream()
                .filter(record -> record.topic().equals(topic.name()) && record.value() != null)
                .map(record -> wire.decode(topic, record.value()));
    }
}
