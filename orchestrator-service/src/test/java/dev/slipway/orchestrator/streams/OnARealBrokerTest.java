package dev.slipway.orchestrator.streams;

import static dev.slipway.orchestrator.streams.Neighbours.PATIENCE;
import static dev.slipway.orchestrator.streams.Neighbours.running;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.orchestrator.OrchestratorApplication;
import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.request.DeadLetter;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** The whole service on a real broker, with the test as the gateway and as the nodes. */
class OnARealBrokerTest {

    @TempDir
    static Path folder;

    private static Neighbours kafka;
    private static ConfigurableApplicationContext orchestrator;
    private static Path dataDir;

    @BeforeAll
    static void start() throws Exception {
        kafka = new Neighbours(folder);
        startOrchestrator(folder.resolve("state"));
    }

    @AfterAll
    static void stop() throws Exception {
        orchestrator.close();
        kafka.close();
    }

    @Test
    void aDeploymentGoesOnAfterARestartThatLosesTheLocalState() {
        kafka.heartbeat("far");
        kafka.deploy("shop", "first", "far");
        Assignment assignment =
                kafka.awaitRecord(Topics.ASSIGNMENTS, found -> found.getNode().equals("far"));

        orchestrator.close();
        kafka.send(Topics.STAGE_EVENTS, "shop", running(assignment));
        startOrchestrator(folder.resolve("other-state"));

        kafka.awaitRecord(
                Topics.DEPLOYMENT_STATUS,
                found -> found.getId().equals("first") && found.getState() == DeploymentState.SUCCEEDED);
        assertThat(kafka.awaitRecord(
                                Topics.ENVIRONMENT_STATUS,
                                found -> found.getName().equals("shop") && found.getVersion() == 1)
                        .getStatus())
                .isEqualTo(EnvironmentState.DEPLOYED);
    }

    @Test
    void afterALongAbsenceTheLocalStateIsDiscardedAndNoRecordIsTakenTwice() throws Exception {
        Predicate<DeadLetter> old = letter -> "away".equals(letter.getKey());
        kafka.producer.send(new ProducerRecord<>(Topics.REQUESTS.name(), "away", new byte[] {1}));
        kafka.awaitRecord(Topics.DEAD_LETTERS, old);
        orchestrator.close();
        Path stores = dataDir.resolve("slipway.orchestrator/0_0");
        Path leftOver = Files.createFile(stores.resolve("left-over"));

        startOrchestrator(dataDir);
        kafka.awaitTurnOf("away", "soon");
        assertThat(leftOver).exists();

        orchestrator.close();
        Files.setLastModifiedTime(
                dataDir.resolve("last-ran"), FileTime.from(Instant.now().minus(Duration.ofDays(8))));
        try (var admin = kafka.admin()) {
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> admin.deleteConsumerGroups(List.of("slipway.orchestrator"))
                            .all()
                            .get());
        }
        startOrchestrator(dataDir);

        kafka.awaitTurnOf("away", "late");
        assertThat(leftOver).doesNotExist();
        assertThat(kafka.seen(Topics.DEAD_LETTERS).filter(old)).hasSize(1);
    }

    @Test
    void storesThatGrowOldWhileTheOrchestratorRunsAreReadAnew() throws Exception {
        kafka.awaitTurnOf("asleep", "before");
        Path leftOver = Files.createFile(dataDir.resolve("slipway.orchestrator/0_0/from-before"));

        await().atMost(PATIENCE).pollInterval(Duration.ofSeconds(1)).until(() -> {
            if (Files.notExists(leftOver)) {
                return true;
            }
            Files.setLastModifiedTime(
                    dataDir.resolve("last-ran"), FileTime.from(Instant.now().minus(Duration.ofDays(1))));
            orchestrator.getBean(StoreWatch.class).lookNow();
            return false;
        });

        kafka.awaitTurnOf("asleep", "after");
    }

    @Test
    void theDataFolderIsItsOwnersAloneAndRemembersTheChangelogs() throws Exception {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dataDir)))
                .isEqualTo("rwx------");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(dataDir.resolve(ClusterFolder.FILE))
                        .content()
                        .contains(Topics.CHANGELOGS));
    }

    @Test
    void garbageGoesToTheDeadLettersAndThePartitionGoesOn() {
        for (Topic<?> topic : List.of(Topics.REQUESTS, Topics.STAGE_EVENTS, Topics.FLEET_CHANGES, Topics.HEARTBEATS)) {
            kafka.producer.send(new ProducerRecord<>(topic.name(), "bad", "garbage".getBytes(StandardCharsets.UTF_8)));
            kafka.producer.send(new ProducerRecord<>(topic.name(), topic.partitionOf("bad"), null, null));
            assertThat(kafka.awaitRecord(
                                    Topics.DEAD_LETTERS,
                                    letter -> letter.getTopic().equals(topic.name()) && letter.getValue() != null)
                            .getReason())
                    .contains("Confluent wire format");
            kafka.awaitRecord(
                    Topics.DEAD_LETTERS, letter -> letter.getTopic().equals(topic.name()) && letter.getValue() == null);
        }

        kafka.send(
                Topics.REQUESTS,
                "bad",
                Request.newBuilder()
                        .setKind(RequestKind.DEPLOY)
                        .setId("no-plan")
                        .setEnvironment("bad")
                        .build());

        var ended = kafka.awaitRecord(
                Topics.DEPLOYMENT_STATUS, found -> found.getId().equals("no-plan"));
        assertThat(ended.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(ended.getError().getCode()).isEqualTo(ErrorCode.INTERNAL);
    }

    @Test
    void aSilentNodeIsLostAndTheDeploymentThatNeedsItFails() {
        kafka.heartbeat("quiet");
        kafka.awaitRecord(
                Topics.NODE_STATUS, node -> node.getId().equals("quiet") && node.getState() == NodeState.ONLINE);
        kafka.deploy("edge", "stranded", "quiet");

        kafka.awaitRecord(
                Topics.NODE_STATUS, node -> node.getId().equals("quiet") && node.getState() == NodeState.LOST);
        var failed = kafka.awaitRecord(
                Topics.DEPLOYMENT_STATUS,
                found -> found.getId().equals("stranded") && found.getState() == DeploymentState.FAILED);

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.NODE_LOST);
    }

    @Test
    void afterAnAbsenceARequestDoesNotOvertakeTheReturnOfItsNode() {
        kafka.changeFleetOf("patient", "", factsOf("back", NodeState.LOST));
        kafka.awaitTurnOf("patient", "before-the-absence");
        orchestrator.close();
        // More than one fetch brings.
        for (int i = 0; i < 30; i++) {
            kafka.changeFleetOf(
                    "patient", "x".repeat(100_000), FleetChange.newBuilder().build());
        }
        kafka.changeFleetOf("patient", "", factsOf("back", NodeState.ONLINE));
        kafka.deploy("patient", "after-the-return", "back");

        startOrchestrator(dataDir);

        var first = kafka.awaitRecord(
                Topics.DEPLOYMENT_STATUS, found -> found.getId().equals("after-the-return"));
        assertThat(first.getState()).as("%s", first).isEqualTo(DeploymentState.RUNNING);
        kafka.awaitRecord(Topics.ASSIGNMENTS, found -> found.getNode().equals("back"));
    }

    @Test
    void aNodeThatReturnsWhileNoOrchestratorRunsGetsWhatWasSubmittedMeanwhile() {
        kafka.changeFleetOf("hopeful", "", factsOf("unnoticed", NodeState.LOST));
        kafka.awaitTurnOf("hopeful", "before-the-outage");
        orchestrator.close();
        kafka.heartbeat("unnoticed");
        kafka.deploy("hopeful", "during-the-outage", "unnoticed");

        startOrchestrator(dataDir);

        kafka.awaitRecord(Topics.ASSIGNMENTS, found -> found.getNode().equals("unnoticed"));
    }

    @Test
    void whatNobodyWaitsForIsCommittedAllTheSame() {
        kafka.awaitRecord(Topics.NODE_STATUS, node -> node.getId().equals("far"));
        Instant since = Instant.now();

        kafka.awaitRecord(
                Topics.NODE_STATUS,
                node -> node.getId().equals("far") && node.getLastSeenAt().isAfter(since));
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

    /** One that is lost has been so for longer than the node timeout. */
    private static FleetChange factsOf(String node, NodeState state) {
        var status = NodeStatus.newBuilder().setId(node).setState(state).setTypes(List.of("process"));
        return FleetChange.newBuilder()
                .setNode(node)
                .setFacts(NodeFacts.newBuilder()
                        .setStatusBuilder(status)
                        .setTimedOut(state == NodeState.LOST)
                        .build())
                .build();
    }

    private static void startOrchestrator(Path state) {
        dataDir = state;
        orchestrator = kafka.start(
                OrchestratorApplication.builder(),
                state,
                "--slipway.orchestrator.lost-after=3s",
                "--slipway.orchestrator.node-timeout=4s");
    }
}
