package dev.slipway.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.RecentRecords;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistryGuard;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.schemas.wire.WireFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.ConfigurableApplicationContext;

/** A real broker and registry, and an orchestrator's ears and voice. */
final class Cluster implements AutoCloseable {

    static final String STOP_ON_EXIT = "stop-workloads-on-exit=true";

    final List<StageEvent> events = new CopyOnWriteArrayList<>();
    final List<NodeSignal> signals = new CopyOnWriteArrayList<>();
    final List<LogBatch> logs = new CopyOnWriteArrayList<>();

    private final Path home;
    private final int port = Fixtures.freePort();
    private final int controllerPort = Fixtures.freePort();
    private final EmbeddedRegistry registry;
    private final WireFormat format;
    private final KafkaProducer<String, byte[]> producer;
    private final Thread listener = new Thread(this::listen);
    private EmbeddedBroker broker;
    private volatile boolean closed;

    Cluster(Path home) throws Exception {
        this.home = home;
        startKafka();
        registry = EmbeddedRegistry.start(home.resolve("registry"));
        format = setUpAsAnOrchestrator();
        producer = new KafkaProducer<>(client(), new StringSerializer(), new ByteArraySerializer());
        listener.start();
    }

    /** Deletes the topic and makes it again, empty. */
    void replaceAssignments() throws Exception {
        String topic = Topics.ASSIGNMENTS.name();
        try (var admin = Admin.create(client())) {
            admin.deleteTopics(List.of(topic)).all().get();
            Fixtures.soon().until(() -> !admin.listTopics().names().get().contains(topic));
        }
        setUpAsAnOrchestrator();
    }

    /** Makes the topics and registers the schemas, neither of which a node does. */
    private WireFormat setUpAsAnOrchestrator() throws InterruptedException {
        var topics = new TopicSetup(client());
        topics.await();
        var guard = new RegistryGuard(Role.ORCHESTRATOR, topics, new RecentRecords(client()), StoredRecords.NONE);
        var wire = new WireFormat(new RegistrySettings(registry.url(), null, null), null, guard);
        wire.prepare(Topics.ALL, StoredRecords.NONE);
        return wire;
    }

    void startKafka() {
        if (broker == null) {
            broker = EmbeddedBroker.start(home.resolve("kafka"), port, controllerPort);
        }
    }

    void stopKafka() {
        broker.close();
        broker = null;
    }

    Path dataOf(String node) {
        return home.resolve(node);
    }

    /** A worker's command line, with settings below {@code slipway.node}. */
    List<String> arguments(String node, String... settings) {
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.kafka.bootstrap-servers=127.0.0.1:" + port,
                "--slipway.schema-registry.url=" + registry.url()));
        Stream.concat(
                        Stream.of(
                                "id=" + node,
                                "data-dir=" + dataOf(node),
                                "allow-processes=true",
                                "restart.first-pause=20ms",
                                "health.interval=50ms"),
                        Stream.of(settings))
                .forEach(setting -> arguments.add("--slipway.node." + setting));
        return arguments;
    }

    ConfigurableApplicationContext startWorker(String node, String... settings) {
        return NodeApplication.builder()
                .registerShutdownHook(false)
                .run(arguments(node, settings).toArray(String[]::new));
    }

    /** A worker in a JVM of its own, which can be killed or paused. */
    Process forkWorker(String node, String... settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                NodeApplication.class.getName()));
        command.addAll(arguments(node, settings));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(node + ".log").toFile())
                .start();
    }

    void send(AssignmentKey key, Assignment assignment) {
        sendBytes(key, assignment == null ? null : format.encode(Topics.ASSIGNMENTS, assignment));
    }

    void sendBytes(AssignmentKey key, byte[] value) {
        assertThat(producer.send(new ProducerRecord<>(
                        Topics.ASSIGNMENTS.name(), Topics.ASSIGNMENTS.partitionOf(key.node()), key.toString(), value)))
                .succeedsWithin(Duration.ofSeconds(60));
    }

    Heartbeat heartbeat(String node, Predicate<Heartbeat> wanted) {
        return Fixtures.soon()
                .until(
                        () -> signals.stream()
                                .filter(signal -> signal.getNode().equals(node))
                                .map(NodeSignal::getHeartbeat)
                                .reduce((a, b) -> b)
                                .filter(wanted),
                        Optional::isPresent)
                .orElseThrow();
    }

    @Override
    public void close() throws InterruptedException {
        closed = true;
        listener.join();
        producer.close(Duration.ZERO);
        registry.close();
        stopKafka();
    }

    private Map<String, Object> client() {
        return Map.of("bootstrap.servers", "127.0.0.1:" + port, "linger.ms", 0, "fetch.max.wait.ms", 100);
    }

    private void listen() {
        try (var consumer = new KafkaConsumer<>(client(), new StringDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(Stream.of(Topics.STAGE_EVENTS, Topics.HEARTBEATS, Topics.LOGS)
                    .flatMap(topic -> topic.allPartitions().stream())
                    .toList());
            consumer.seekToBeginning(consumer.assignment());
            while (!closed) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    if (record.topic().equals(Topics.STAGE_EVENTS.name())) {
                        events.add(format.decode(Topics.STAGE_EVENTS, record.value()));
                    } else if (record.topic().equals(Topics.LOGS.name())) {
                        logs.add(format.decode(Topics.LOGS, record.value()));
                    } else {
                        signals.add(format.decode(Topics.HEARTBEATS, record.value()));
                    }
                }
            }
        }
    }
}
