package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.gateway.view.ViewCopy;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.topic.ViewKey;
import dev.slipway.schemas.view.ChangesView;
import dev.slipway.schemas.view.InstancePage;
import dev.slipway.schemas.view.View;
import dev.slipway.schemas.view.ViewKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveringTest extends GatewayCase {

    @TempDir
    Path folder;

    @Test
    void aPrunedEnvironmentIsGoneAndItsOldRequestsDoNotBringItBackInANewCopy() {
        String old = deploy();
        View pruned = View.newBuilder()
                .setKind(ViewKind.ENVIRONMENT)
                .setPrunedThrough(cluster.read(Topics.REQUESTS, name).lastKey())
                .build();
        cluster.write(new Views.Keyed(ViewKey.environment(name), pruned));
        String token = createToken("read", name).at("/token");

        try (var rebuilt = new TestGateway(cluster, folder).awaitReady()) {
            Api api = rebuilt.anonymous().as(token);
            api.get("/v1/environments/" + name).expect(404);
            api.get("/v1/deployments/" + old).expect(404);

            String fresh = deploy();

            assertThat(api.get("/v1/deployments").each("items", "id")).containsExactly(fresh);
        }
    }

    @Test
    void changedInstancesShowInBothSnapshotsAndInANewCopy() {
        List<InstanceStatus> before = List.of(row(0, Stage.RUNNING), row(8, Stage.WAITING), row(16, Stage.WAITING));
        List<InstancePage> pages = List.of(
                new InstancePage("web", 8, 15, List.of(row(8, Stage.STARTING))),
                new InstancePage("web", 16, 23, List.of()));
        cluster.write(
                views.changes("from-before-the-snapshot", new ChangesView(id, 1L, 5, List.of())),
                views.environment(view -> view.getStatus().setInstances(before)),
                views.deployment(
                        id, DeploymentState.RUNNING, 2, view -> view.getStatus().setInstances(before)),
                views.changes("of-the-environment", new ChangesView(null, 0L, 0, pages)),
                views.changes("of-the-deployment", new ChangesView(id, 3L, 40, pages)));
        String token = createToken("read", name).at("/token");

        try (var rebuilt = new TestGateway(cluster, folder).awaitReady()) {
            for (Api api : List.of(first, rebuilt.anonymous().as(token))) {
                Api.Reply deployment = api.get("/v1/deployments/" + id);
                assertThat(deployment.at("/revision")).isEqualTo("3");
                assertThat(deployment.at("/percent")).isEqualTo("40");
                assertThat(deployment.each("instances", "stage")).containsExactly("RUNNING", "STARTING");
                assertThat(api.get(path).each("instances", "stage")).containsExactly("RUNNING", "STARTING");
            }
        }
    }

    private static InstanceStatus row(int replica, Stage stage) {
        return InstanceStatus.newBuilder()
                .setWorkload("web")
                .setReplica(replica)
                .setStage(stage)
                .build();
    }

    @Test
    void aCopyBuiltFromNothingTellsPendingRequestsFromPrunedDeployments() {
        String pruned = deploy();
        String finished = deploy();
        long reached = cluster.read(Topics.REQUESTS, name).lastKey();
        String pending = deploy();
        // Compaction has left no trace of the first.
        cluster.write(
                views.environment(view -> view.setRequestOffset(reached)),
                views.deployment(finished, DeploymentState.SUCCEEDED, 4));
        String token = createToken("read", name).at("/token");

        Api.Lines stream;
        try (var rebuilt = new TestGateway(cluster, folder).awaitReady()) {
            Api api = rebuilt.anonymous().as(token);
            assertThat(api.get("/v1/deployments").each("items", "id")).containsExactly(pending, finished);
            assertThat(api.get("/v1/deployments/" + pending).at("/queuePosition"))
                    .isEqualTo("1");
            assertThat(api.get("/v1/deployments/" + finished).at("/state")).isEqualTo("SUCCEEDED");
            api.get("/v1/deployments/" + pruned).expect(404);
            stream = api.events(pending);
            stream.await("QUEUED");
        }
        assertThat(stream.toEnd())
                .as("a gateway that stops ends its streams cleanly")
                .contains("event: status");
    }

    @Test
    void aGatewayThatIsStoppingFinishesAnEditThatIsUnderWay() {
        String deployment = deploy();
        var gateway = new TestGateway(cluster, folder).awaitReady();
        Api.Lines stream = gateway.admin().events(deployment);
        var creating = gateway.admin().begin("PUT", path, "");
        Request request = awaitRequest(2);

        var stopping = CompletableFuture.runAsync(gateway::close, task -> new Thread(task).start());
        stream.toEnd();
        cluster.write(views.deployed(), views.verdict(request, verdict -> verdict.setCreated(true)));

        creating.join().expect(201);
        stopping.join();
    }

    @Test
    void readsGoOnWhileKafkaIsAwayAndAnotherClusterIsRefusedUntilTheFoldersLeaveTheirOwn() throws IOException {
        try (var own = new TestCluster(folder)) {
            own.write(Topics.NODE_STATUS, "edge-1", Views.node("edge-1", NodeState.ONLINE));
            String deployment;
            try (var gateway = gateway(own).awaitReady()) {
                deployment = whenTaken(gateway.admin(), "before");

                own.stopBroker();
                Eventually.until(() -> gateway.admin().get(deployment).header("Slipway-Stale") != null);
                assertAnswersWithoutKafka(gateway.admin(), deployment);
                assertThat(gateway.isReady()).isTrue();

                own.startBroker("kafka");
                whenTaken(gateway.admin(), "after");
                assertThat(own.requests(name)).extracting(Request::getId).contains(deployment.replaceAll(".*/", ""));
                own.stopBroker();
            }

            // The other cluster has more records than the copy has read, so that no offset gives it away.
            own.startBroker("another-kafka");
            own.write(Topics.NODE_STATUS, "edge-2", Views.node("edge-2", NodeState.ONLINE));
            own.commit(Collections.nCopies(
                    20, own.record(Topics.REQUESTS, name, Request.newBuilder().build())));
            own.stopBroker();

            try (var restarted = gateway(own)) {
                Api api = restarted.admin();
                assertAnswersWithoutKafka(api, deployment);
                assertThat(restarted.isReady()).isFalse();

                own.startBroker("another-kafka");
                Eventually.until(() -> api.get("/actuator/health/liveness").status() == 503);
                assertAnswersWithoutKafka(api, deployment);
            }

            ClusterFolder.leave(folder.resolve("gateway"));
            try (var halfMoved = gateway(own)) {
                Eventually.until(() ->
                        halfMoved.anonymous().get("/actuator/health/liveness").status() == 503);
                assertAnswersWithoutKafka(halfMoved.admin(), deployment);
            }

            ClusterFolder.leave(folder.resolve("gateway/blobs"));
            try (var moved = gateway(own).awaitReady()) {
                Api api = moved.admin();
                api.get(deployment).expect(404);
                assertThat(api.get("/v1/nodes").each("items", "id")).containsExactly("edge-2");
            }
        }
    }

    @Test
    void noDeploymentIsAcceptedOnceOneHasWaitedADayForAnOrchestrator() {
        try (var own = new TestCluster(folder);
                var gateway = gateway(own).awaitReady()) {
            Api api = gateway.admin();
            NodeStatus node = Views.node("edge-1", NodeState.ONLINE);
            node.setStaleAt(Instant.EPOCH);
            own.write(Topics.NODE_STATUS, "edge-1", node);
            acceptedAgo(own, Duration.ofHours(23));
            String accepted = whenTaken(api, "first");

            acceptedAgo(own, Duration.ofHours(25));

            var refused = api.post(path + "/deployments", PLAN).expect(503);
            assertThat(refused.at("/detail")).startsWith("No orchestrator has read");
            assertThat(refused.json().has("id")).isFalse();
            assertThat(whenTaken(api, "first")).as("a retry is still answered").isEqualTo(accepted);

            own.write(Topics.NODE_STATUS, "edge-1", Views.node("edge-1", NodeState.ONLINE));

            api.post(path + "/deployments", PLAN).expect(202);
        }
    }

    @Test
    void noBlobIsSweptWhileTheCopyLacksAVersionThatCouldNotBeRead() {
        String key = ViewKey.version(name, 1).toString();
        int partition = Topics.VIEWS.partitionOf(name);
        ViewCopy copy = shared.first.bean(ViewCopy.class);

        cluster.commit(List.of(new ProducerRecord<>(Topics.VIEWS.name(), partition, key, new byte[] {1})));
        try {
            assertThatThrownBy(copy::blobsInUse).hasMessageContaining(key);
        } finally {
            cluster.commit(List.of(new ProducerRecord<>(Topics.VIEWS.name(), partition, key, null)));
        }

        assertThat(copy.blobsInUse()).isPresent();
    }

    @Test
    void itsFoldersAreClosedToOthers() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));

        new TestGateway(cluster, folder).close();

        for (Path closed : List.of(folder, folder.resolve("blobs"))) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(closed)))
                    .isEqualTo("rwx------");
        }
    }

    private static void acceptedAgo(TestCluster own, Duration age) {
        Request request = Request.newBuilder()
                .setKind(RequestKind.DELETE)
                .setId("after-" + age.toHours())
                .setEnvironment("other")
                .setCreatedAt(Instant.now().minus(age))
                .build();
        own.write(Topics.REQUESTS, "other", request);
    }

    private TestGateway gateway(TestCluster own) {
        return new TestGateway(own, folder.resolve("gateway"), "slipway.gateway.waits.kafka=2s");
    }

    /** Retries with one key, as a client does after a 503. */
    private String whenTaken(Api api, String key) {
        Eventually.until(() -> api.key(key).post(path + "/deployments", PLAN).status() != 503);
        return api.key(key).post(path + "/deployments", PLAN).expect(202).header("Location");
    }

    private void assertAnswersWithoutKafka(Api api, String deployment) {
        var stale = api.get(deployment).expect(200);
        assertThat(stale.header("Slipway-Stale")).isEqualTo("true");
        assertThat(stale.at("/state")).isEqualTo("QUEUED");
        api.get("/v1/deployments/perhaps-accepted-elsewhere").expect(503);
        var refused = api.post(path + "/deployments", PLAN).expect(503);
        assertThat(refused.header("Retry-After")).isNotNull();
        assertThat(refused.json().has("id")).isFalse();
    }
}
