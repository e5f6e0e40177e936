package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.orchestrator.OrchestratorApplication;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.DeadLetter;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.RegistrySettings;
import dev.slipway.schemas.wire.WireFormat;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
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
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** The whole service on a real broker, with the test as the gateway and as the nodes. */
class OnARealBrokerTest {

    private static final Duration PATIENCE = Duration.ofSeconds(40);

    @TempDir
    static Path folder;

    private static final List<ConsumerRecord<String, byte[]>> seen = new ArrayList<>();
    private static EmbeddedBroker broker;
    private static EmbeddedRegistry registry;
    private static ConfigurableApplicationContext orchestrator;
    private static Path dataDir;
    private static WireFormat wire;
    private static KafkaProducer<String, byte[]> producer;
    private static KafkaConsumer<String, byte[]> consumer;

    @BeforeAll
    static void start() throws Exception {
        broker = EmbeddedBroker.start(folder.resolve("kafka"));
        registry = EmbeddedRegistry.start(folder.resolve("registry"));
        wire = new WireFormat(new RegistrySettings(registry.url(), null, null));
        startOrchestrator(folder.resolve("state"));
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
                        "earliest"),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(Topics.ALL.stream()
                .flatMap(topic -> topic.allPartitions().stream())
                .toList());
    }

    @AfterAll
    static void stop() throws Exception {
        consumer.close();
        producer.close();
        orchestrator.close();
        registry.close();
        broker.close();
    }

    @Test
    void aDeploymentGoesOnAfterARestartThatLosesTheLocalState() {
        heartbeat("far");
        deploy("shop", "first", "far");
        Assignment assignment =
                awaitRecord(Topics.ASSIGNMENTS, found -> found.getNode().equals("far"));

        orchestrator.close();
        send(Topics.STAGE_EVENTS, "shop", running(assignment));
        startOrchestrator(folder.resolve("other-state"));

        awaitRecord(
                Topics.DEPLOYMENT_STATUS,
                found -> found.getId().equals("first") && found.getState() == DeploymentState.SUCCEEDED);
        assertThat(awaitRecord(
                                Topics.ENVIRONMENT_STATUS,
                                found -> found.getName().equals("shop") && found.getVersion() == 1)
                        .getStatus())
                .isEqualTo(EnvironmentState.DEPLOYED);
    }

    @Test
    void afterALongAbsenceTheLocalStateIsDiscardedAndNoRecordIsTakenTwice() throws Exception {
        Predicate<DeadLetter> old = letter -> "away".equals(letter.getKey());
        producer.send(new ProducerRecord<>(Topics.REQUESTS.name(), "away", new byte[] {1}));
        awaitRecord(Topics.DEAD_LETTERS, old);
        orchestrator.close();
        Path stores = dataDir.resolve("slipway.orchestrator/0_0");
        Path leftOver = Files.createFile(stores.resolve("left-over"));

        startOrchestrator(dataDir);
        awaitTurnOf("away", "soon");
        assertThat(leftOver).exists();

        orchestrator.close();
        Files.setLastModifiedTime(
                dataDir.resolve("last-ran"), FileTime.from(Instant.now().minus(Duration.ofDays(8))));
        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> admin.deleteConsumerGroups(List.of("slipway.orchestrator"))
                            .all()
                            .get());
        }
        startOrchestrator(dataDir);

        awaitTurnOf("away", "late");
        assertThat(leftOver).doesNotExist();
        assertThat(seen(Topics.DEAD_LETTERS).filter(old)).hasSize(1);
    }

    @Test
    void garbageGoesToTheDeadLettersAndThePartitionGoesOn() {
        for (Topic<?> topic : List.of(Topics.REQUESTS, Topics.STAGE_EVENTS, Topics.FLEET_CHANGES, Topics.HEARTBEATS)) {
            producer.send(new ProducerRecord<>(topic.name(), "bad", "garbage".getBytes(StandardCharsets.UTF_8)));
            producer.send(new ProducerRecord<>(topic.name(), topic.partitionOf("bad"), null, null));
            assertThat(awaitRecord(
                                    Topics.DEAD_LETTERS,
                                    letter -> letter.getTopic().equals(topic.name()) && letter.getValue() != null)
                            .getReason())
                    .contains("Confluent wire format");
            awaitRecord(
                    Topics.DEAD_LETTERS, letter -> letter.getTopic().equals(topic.name()) && letter.getValue() == null);
        }

        send(
                Topics.REQUESTS,
                "bad",
                Request.newBuilder()
                        .setKind(RequestKind.DEPLOY)
                        .setId("no-plan")
                        .setEnvironment("bad")
                        .build());

        var ended = awaitRecord(Topics.DEPLOYMENT_STATUS, found -> found.getId().equals("no-plan"));
        assertThat(ended.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(ended.getError().getCode()).isEqualTo(ErrorCode.INTERNAL);
    }

    @Test
    void aSilentNodeIsLostAndTheDeploymentThatNeedsItFails() {
        heartbeat("quiet");
        awaitRecord(Topics.NODE_STATUS, node -> node.getId().equals("quiet") && node.getState() == NodeState.ONLINE);
        deploy("edge", "stranded", "quiet");

        awaitRecord(Topics.NODE_STATUS, node -> node.getId().equals("quiet") && node.getState() == NodeState.LOST);
        var failed = awaitRecord(
                Topics.DEPLOYMENT_STATUS,
                found -> found.getId().equals("stranded") && found.getState() == DeploymentState.FAILED);

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.NODE_LOST);
    }

    @Test
    void theProbesAnswerOnceTheStateIsRestored() {
        String base = "http://127.0.0.1:" + orchestrator.getEnvironment().getProperty("local.server.port");
        for (String probe : List.of("liveness", "readiness")) {
            var request = HttpRequest.newBuilder(URI.create(base + "/actuator/health/" + probe))
                    .build();
            await().atMost(PATIENCE)
                    .until(() -> HttpClient.newHttpClient()
                                    .send(request, HttpResponse.BodyHandlers.discarding())
                                    .statusCode()
                            == 200);
        }
    }

    /** Returns once the orchestrator has got to the end of the environment's requests. */
    private static void awaitTurnOf(String environment, String marker) {
        byte[] garbage = marker.getBytes(StandardCharsets.UTF_8);
        producer.send(new ProducerRecord<>(
                Topics.REQUESTS.name(), Topics.REQUESTS.partitionOf(environment), marker, garbage));
        awaitRecord(Topics.DEAD_LETTERS, letter -> marker.equals(letter.getKey()));
    }

    private static void startOrchestrator(Path state) {
        dataDir = state;
        orchestrator = OrchestratorApplication.builder()
                .run(
                        "--server.port=0",
                        "--server.address=127.0.0.1",
                        "--logging.level.org.apache.kafka=warn",
                        "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                        "--slipway.schema-registry.url=" + registry.url(),
                        "--slipway.orchestrator.data-dir=" + state,
                        "--slipway.orchestrator.lost-after=3s",
                        "--slipway.orchestrator.node-timeout=4s");
    }

    private static void heartbeat(String node) {
        Heartbeat beat = Heartbeat.newBuilder()
                .setWorkerId(node)
                .setTypes(List.of("process"))
                .build();
        send(Topics.HEARTBEATS, node, new NodeSignal(SignalKind.HEARTBEAT, node, beat, null));
    }

    private static void deploy(String environment, String id, String node) {
        var plan = new Plan(List.of(Workload.newBuilder()
                .setName("web")
                .setCommand(List.of("web"))
                .setNode(node)
                .build()));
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

    private static StageEvent running(Assignment assignment) {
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

    private static <T extends SpecificRecord> void send(Topic<T> topic, String key, T value) {
        producer.send(new ProducerRecord<>(topic.name(), key, wire.encode(topic, value)));
        producer.flush();
    }

    /** Keeps the node {@code far} alive meanwhile. */
    private static <T extends SpecificRecord> T awaitRecord(Topic<T> topic, Predicate<T> wanted) {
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

    private static <T extends SpecificRecord> Stream<T> seen(Topic<T> topic) {
        return seen.stream()
                .filter(record -> record.topic().equals(topic.name()) && record.value() != null)
                .map(record -> wire.decode(topic, record.value()));
    }
}
