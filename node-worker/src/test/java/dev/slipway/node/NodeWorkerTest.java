package dev.slipway.node;

import static dev.slipway.node.Cluster.STOP_ON_EXIT;
import static dev.slipway.node.Fixtures.shell;
import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Hub.bytes;
import static dev.slipway.node.Replica.generation;
import static dev.slipway.node.Replica.idler;
import static dev.slipway.schemas.node.Intent.PREPARE;
import static dev.slipway.schemas.node.Intent.RUN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Ports;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.LogBatchKind;
import dev.slipway.schemas.node.LogOrigin;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** A whole worker against a real broker, with the test as its orchestrator. */
@Timeout(180)
class NodeWorkerTest {

    @TempDir
    static Path home;

    static Cluster cluster;
    static Hub hub;
    static ConfigurableApplicationContext worker;

    private final Replica web = Replica.on(cluster, "main");

    @BeforeAll
    static void start() throws Exception {
        cluster = new Cluster(home);
        hub = new Hub();
        worker = cluster.startWorker(
                "main",
                STOP_ON_EXIT,
                "labels.region=eu",
                "capacity.cpu=2",
                "capacity.memory=1Gi",
                "max-preparations=2");
    }

    @AfterAll
    static void stop() throws Exception {
        try (var unusedCluster = cluster;
                var unusedHub = hub;
                var unusedWorker = worker) {
            assertThat(cluster.events).allMatch(event -> event.getStage() != Stage.UNKNOWN);
        }
    }

    @Test
    void heartbeatsSayWhatTheNodeHas() {
        Heartbeat heartbeat = cluster.heartbeat("main", any -> true);

        assertThat(heartbeat.getLabels()).isEqualTo(Map.of("region", "eu"));
        assertThat(heartbeat.getTypes()).contains("process");
        assertThat(heartbeat.getCapacity()).isEqualTo(new Resources(2000L, 1L << 30));
    }

    @Test
    void anArchiveIsPreparedThenRunThenRemovedAndEachStageIsToldOnce() throws IOException {
        Workload.Builder definition =
                idler("cat greeting").setArtifact(hub.serve("app.zip", Hub.zip(Map.of("greeting", bytes("hello\n")))));

        web.assign(List.of(generation(1, PREPARE, definition)));
        assertThat(web.reaches(Stage.WAITING).getSha256()).hasSize(64);
        assertThat(web.processes()).isEmpty();

        web.run(definition);
        assertThat(web.reaches(Stage.RUNNING)).matches(event -> event.getHealthy() && event.getEstablished());
        web.prints("hello");

        assertThat(web.retire(1).getDeploymentId()).isEqualTo("removal");
        assertThat(web.processes()).isEmpty();
        assertThat(web.folder(1)).doesNotExist();
        assertThat(web.stages())
                .containsExactly(
                        Stage.DOWNLOADING,
                        Stage.VERIFYING,
                        Stage.UNPACKING,
                        Stage.WAITING,
                        Stage.STARTING,
                        Stage.RUNNING,
                        Stage.STOPPING,
                        Stage.STOPPED);
        assertThat(web.events()).extracting(StageEvent::getSequence).isSorted();
        assertThat(web.events().toString() + web.lines(LogBatchKind.LINES, LogOrigin.NODE))
                .contains("app.zip")
                .doesNotContain("signature");
    }

    @Test
    void aRepeatedAssignmentIsAnsweredAndChangesNothing() {
        web.run(idler(""));
        web.reaches(Stage.RUNNING);

        web.run(idler(""));

        assertThat(web.says(event -> event.getKind() == StageEventKind.UPDATE).getStage())
                .isEqualTo(Stage.RUNNING);
        assertThat(web.stages()).containsExactly(Stage.STARTING, Stage.RUNNING);
    }

    @Test
    void aReplacementRepeatsNoStateThatIsKnown() {
        Generation old = generation(1, Intent.RUN, idler(""));
        Generation next = generation(2, Intent.RUN, idler("true"));
        web.assign(List.of(old));
        web.reaches(1, Stage.RUNNING);

        web.assign(List.of(old, generation(2, Intent.PREPARE, idler("true"))));
        web.reaches(2, Stage.WAITING);
        web.assign(List.of(old, next));
        web.reaches(2, Stage.RUNNING);
        web.assign(List.of(next), new Retirement(1L, null, List.of()));
        web.reaches(1, Stage.STOPPED);

        assertThat(web.events()).extracting(StageEvent::getKind).containsOnly(StageEventKind.STAGE);
    }

    @Test
    void aGenerationThatWasNeverSeenIsStoppedAllTheSameAndAnUnreadableRecordIsSkipped() {
        cluster.sendBytes(web.key(), bytes("not Avro"));

        web.retire(7);
        web.retire(7);

        soon().until(() -> web.events().size() == 2);
        assertThat(web.events()).extracting(StageEvent::getStage).containsOnly(Stage.STOPPED);
    }

    @Test
    void aTombstoneRemovesTheInstanceWithoutAnEventAndKeepsItsVolume() {
        web.run(idler("").setVolumes(Map.of("data", "/data")));
        web.reaches(Stage.RUNNING);

        cluster.send(web.key(), null);

        soon().until(() -> web.lines(LogBatchKind.LINES, LogOrigin.NODE).contains("Removed"));
        assertThat(web.processes()).isEmpty();
        assertThat(web.stages()).endsWith(Stage.RUNNING);
        assertThat(web.volume("data")).exists();
    }

    @Test
    void anEarlyExitFailsWithItsCodeAndItsOutputTravelsApartAndMasked() throws IOException {
        Path secrets = Files.createDirectories(
                cluster.dataOf("main").resolve("secrets").resolve(web.key().environment()));
        Files.writeString(secrets.resolve("db"), "hunter2-and-more\n");
        Workload.Builder definition =
                shell("echo no database for $PASSWORD >&2; exit 42").setSecrets(Map.of("PASSWORD", "db"));
        definition.getHealth().setMinUptimeMillis(30_000);

        web.run(definition);

        Failure failure = web.reaches(Stage.FAILED).getError();
        assertThat(failure.getCode()).isEqualTo(ErrorCode.EXITED);
        assertThat(failure.getMessage()).contains("42").doesNotContain("no database");
        soon().untilAsserted(() -> assertThat(web.lines(LogBatchKind.LAST_OUTPUT, LogOrigin.OUTPUT))
                .containsExactly("no database for *****"));
        web.prints("no database for *****");
        assertThat(Fixtures.filesWith("hunter2", cluster.dataOf("main").resolve("journal")))
                .isEmpty();
    }

    @Test
    void aMissingSecretFailsWhilePreparing() {
        web.assign(List.of(generation(1, PREPARE, idler("").setSecrets(Map.of("KEY", "api-key")))));

        assertThat(web.reaches(Stage.FAILED).getError().getMessage()).contains("/api-key", "no such file");
    }

    @Test
    void aServiceThatNeverPassesItsCheckIsStoppedBeforeItFails() {
        web.run(idler("")
                .setPorts(Map.of("sql", Fixtures.DYNAMIC_PORT))
                .setHealth(new HealthCheck(
                        CheckKind.TCP, "sql", null, 100L, 0L, false, Map.of(), List.of(), null, null, null)));

        assertThat(web.reaches(Stage.FAILED).getError().getCode()).isEqualTo(ErrorCode.UNHEALTHY);
        assertThat(web.processes()).isEmpty();
    }

    @Test
    void checksGoOnAfterTheStartAndACrashIsRestartedOnTheSamePort() throws IOException {
        web.run(Fixtures.webApp(hub.sampleApp()).setArgs(List.of("${SLIPWAY_ENVIRONMENT}")));
        StageEvent first = web.reaches(Stage.RUNNING);

        Path sick = Files.createFile(web.folder(1).resolve("work/sick"));
        StageEvent ill = web.says(event -> event.getStage() == Stage.RUNNING && !event.getHealthy());
        assertThat(ill.getMessage()).contains("503");
        Files.delete(sick);
        web.says(event -> event.getSequence() > ill.getSequence() && event.getHealthy());

        web.processes().forEach(ProcessHandle::destroyForcibly);

        StageEvent down = web.says(event -> event.getRestarts() == 1);
        assertThat(down)
                .matches(event -> event.getStage() == Stage.STARTING && !event.getHealthy() && event.getEstablished());
        assertThat(down.getMessage()).contains("137");
        assertThat(web.says(event -> event.getRestarts() == 1 && event.getHealthy())
                        .getAddresses())
                .isEqualTo(first.getAddresses());
        web.retire(1);
    }

    @Test
    void anEstablishedServiceThatKeepsCrashingBacksOffAndNeverFails() throws IOException {
        Workload.Builder definition = idler("[ -e broken ] && exit 3");
        definition.getHealth().setMinUptimeMillis(200);
        web.run(definition);
        web.reaches(Stage.RUNNING);

        Files.createFile(web.folder(1).resolve("work/broken"));
        web.processes().forEach(ProcessHandle::destroyForcibly);

        assertThat(web.says(event -> event.getRestarts() == 3).getMessage()).contains("80ms", "code 3");
        web.retire(1);
        assertThat(web.stages()).doesNotContain(Stage.FAILED);
    }

    @Test
    void aPublishedPortMustBeFreeAndAPreferredOneIsTakenIfItIs() throws IOException {
        int free = Fixtures.freePort();
        try (var stranger = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Generation dynamic = generation(
                    2, RUN, idler("").setPorts(Map.of("a", Fixtures.DYNAMIC_PORT, "b", Fixtures.DYNAMIC_PORT)));
            dynamic.setPreferredPorts(Map.of("a", free, "b", stranger.getLocalPort()));

            web.assign(List.of(
                    generation(
                            1,
                            RUN,
                            idler("")
                                    .setPorts(Map.of(
                                            "http", new Port(stranger.getLocalPort(), null, Protocol.TCP, null)))),
                    dynamic));

            assertThat(web.reaches(Stage.FAILED).getError().getCode()).isEqualTo(ErrorCode.PORT_IN_USE);
            assertThat(web.reaches(2, Stage.RUNNING).getAddresses())
                    .containsEntry("a", "127.0.0.1:" + free)
                    .doesNotContainValue("127.0.0.1:" + stranger.getLocalPort());
        }
    }

    @Test
    void aPublishedPortThatIsAboutToBeClosedIsWaitedFor() throws Exception {
        Ports ports = worker.getBean(Ports.class);
        var id = new GenerationId("patient", "web", 0, 1);
        int number = Fixtures.freePort();
        Map<String, Port> wanted = Map.of("http", new Port(number, null, Protocol.TCP, null));
        var claim = new FutureTask<>(() -> ports.claim(id, wanted, Map.of(), Duration.ofMinutes(1)));
        var claimer = new Thread(claim);
        try (var unused = new ServerSocket(number, 0, InetAddress.getLoopbackAddress())) {
            claimer.start();
            soon().until(() -> claimer.getState() == Thread.State.TIMED_WAITING);
        }

        assertThat(claim.get()).containsExactly(Map.entry("http", number));
        ports.release(id);
    }

    @Test
    void anInstanceReservesItsLargestGenerationAndWhatDoesNotFitFetchesNothing() {
        web.assign(List.of(
                generation(1, PREPARE, idler("").setResources(new Resources(1500L, 0L))),
                generation(2, PREPARE, idler("").setResources(new Resources(1000L, 0L)))));
        web.reaches(2, Stage.WAITING);
        cluster.heartbeat("main", heartbeat -> heartbeat.getAllocated().getCpuMillis() == 1500);
        Replica other = Replica.on(cluster, "main");

        other.run(idler("").setResources(new Resources(1000L, 0L)).setArtifact(hub.serve("big", bytes("big"))));

        assertThat(other.reaches(Stage.FAILED).getError().getCode()).isEqualTo(ErrorCode.NO_CAPACITY);
        assertThat(other.stages()).containsExactly(Stage.FAILED);
        web.retire(1);
        cluster.heartbeat("main", heartbeat -> heartbeat.getAllocated().getCpuMillis() == 0);
    }

    @Test
    void aVolumeOutlivesVersionsIsNeverSharedByTwoAndGoesWithAPurge() {
        Map<String, String> volumes = Map.of("data", "data");
        web.run(idler("trap 'sleep 0.2; echo last words >data/note; exit' TERM; echo up")
                .setVolumes(volumes));
        web.prints("up");

        web.assign(
                List.of(generation(2, RUN, idler("cat $VOLUME_DATA/note").setVolumes(volumes))),
                new Retirement(1L, "d2", List.of()));

        web.prints("last words");
        web.retire(2, "data");
        assertThat(web.volume("data")).doesNotExist();
    }

    @Test
    void aSlowDownloadHoldsUpNobodyElseTheLimitShowsAsQueuedAndACancelFreesATurn() {
        var gate = new CountDownLatch(1);
        Replica second = Replica.on(cluster, "main");
        Replica third = Replica.on(cluster, "main");
        Replica quick = Replica.on(cluster, "main");
        Workload.Builder slow = idler("").setArtifact(hub.serve("slow", bytes("slow"), gate));
        web.assign(List.of(generation(1, RUN, slow), generation(2, RUN, slow), generation(3, RUN, slow)));
        web.reaches(3, Stage.DOWNLOADING);

        quick.run(idler("").setArtifact(hub.serve("quick", bytes("quick"))));
        quick.reaches(Stage.RUNNING);
        second.run(idler("").setArtifact(hub.serve("second", bytes("second"), gate)));
        second.reaches(Stage.DOWNLOADING);
        third.run(idler("").setArtifact(hub.serve("third", bytes("third"))));
        third.reaches(Stage.QUEUED);

        second.retire(1);

        third.reaches(Stage.RUNNING);
        assertThat(web.stages()).containsOnly(Stage.DOWNLOADING);
        assertThat(second.stages()).containsExactly(Stage.DOWNLOADING, Stage.STOPPED);
        gate.countDown();
        web.reaches(3, Stage.RUNNING);
    }

    @Test
    void aSecondWorkerOnTheSameFolderIsRefused() {
        assertThatThrownBy(() -> cluster.startWorker("main"))
                .hasRootCauseMessage("Another worker is using the data folder " + cluster.dataOf("main"));
    }
}
