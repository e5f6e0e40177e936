package dev.slipway.node;

import static dev.slipway.node.Cluster.STOP_ON_EXIT;
import static dev.slipway.node.Fixtures.shell;
import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Hub.bytes;
import static dev.slipway.node.Replica.generation;
import static dev.slipway.node.Replica.idler;
import static dev.slipway.schemas.node.Intent.RUN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.Hosts;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a worker makes of the workloads and the journal that the last one left. */
@Timeout(180)
class WorkerRestartTest {

    @TempDir
    static Path home;

    @AutoClose
    static Cluster cluster;

    @BeforeAll
    static void start() throws Exception {
        cluster = new Cluster(home);
    }

    @Test
    void aCleanStopStopsWorkloadsAndTheNextStartBringsThemBackAsTheyWere() throws IOException {
        Replica service = Replica.on(cluster, "tidy");
        Replica done = Replica.on(cluster, "tidy");
        Replica cutShort = Replica.on(cluster, "tidy");
        Replica history = Replica.on(cluster, "tidy");
        history.run(idler(""));
        history.assign(List.of(), new Retirement(1L, null, List.of()));
        StageEvent before;
        try (var unused = cluster.startWorker("tidy", STOP_ON_EXIT)) {
            service.run(idler("").setPorts(Map.of("http", Fixtures.DYNAMIC_PORT)));
            done.run(shell("echo once >>runs").setLifecycle(Lifecycle.JOB));
            cutShort.run(idler("[ -e began ] && exit; touch began; echo began").setLifecycle(Lifecycle.JOB));
            before = service.reaches(Stage.RUNNING);
            done.reaches(Stage.COMPLETED);
            cutShort.prints("began");
        }
        assertThat(service.processes()).isEmpty();
        service.says(event -> event.getEstablished() && !event.getHealthy());
        assertThat(history.stages()).containsExactly(Stage.STOPPED);

        try (var unused = cluster.startWorker("tidy", STOP_ON_EXIT)) {
            StageEvent after =
                    service.says(event -> event.getIncarnation() > before.getIncarnation() && event.getHealthy());

            assertThat(after.getAddresses()).isEqualTo(before.getAddresses());
            assertThat(after.getRestarts()).isZero();
            cutShort.reaches(Stage.COMPLETED);
            done.says(event -> event.getIncarnation() == after.getIncarnation() && event.getStage() == Stage.COMPLETED);
            assertThat(done.folder(1).resolve("work/runs")).hasContent("once");
        }
    }

    @Test
    void afterAKillAndWithoutKafkaWorkloadsAreAdoptedAndSupervisedAndAllIsToldLater() throws Exception {
        Replica steady = Replica.on(cluster, "far");
        Replica crashing = Replica.on(cluster, "far");
        Replica moved = Replica.on(cluster, "far");
        Process doomed = cluster.forkWorker("far");
        try {
            steady.run(idler("echo before; until [ -e go ]; do sleep 0.1; done; echo after"));
            crashing.run(idler(""));
            moved.run(idler(""));
            Stream.of(steady, crashing, moved).forEach(replica -> replica.reaches(Stage.RUNNING));
            soon().until(() -> Files.exists(steady.folder(1).resolve("output-cursor.avro")));
        } finally {
            doomed.destroyForcibly().waitFor();
        }
        ProcessHandle survivor = steady.processes().get(0);
        long incarnation = steady.reaches(Stage.RUNNING).getIncarnation();
        Files.createFile(steady.folder(1).resolve("work/go"));
        cluster.send(moved.key(), null);
        cluster.sendBytes(steady.key(), bytes("not Avro"));
        cluster.stopKafka();

        try (var unused = cluster.startWorker("far", STOP_ON_EXIT, "catch-up-patience=0s")) {
            List<ProcessHandle> victims = crashing.processes();
            victims.forEach(ProcessHandle::destroyForcibly);
            soon().until(() -> crashing.processes().stream().anyMatch(process -> !victims.contains(process)));
            assertThat(moved.processes()).isNotEmpty();

            cluster.startKafka();

            assertThat(steady.says(event -> event.getIncarnation() > incarnation))
                    .matches(event -> event.getHealthy() && event.getRestarts() == 0);
            assertThat(steady.processes()).contains(survivor);
            steady.prints("after");
            assertThat(steady.output()).containsExactly("before", "after");
            crashing.says(event -> event.getRestarts() == 1 && event.getHealthy());
            assertThat(crashing.stages())
                    .containsExactly(Stage.STARTING, Stage.RUNNING, Stage.STARTING, Stage.STARTING, Stage.RUNNING);
            soon().until(() -> moved.processes().isEmpty());
        } finally {
            cluster.startKafka();
        }
    }

    @Test
    void aPauseOfTheWorkerCountsTowardsNoTimeout() throws Exception {
        Replica starting = Replica.on(cluster, "paused");
        Replica fetching = Replica.on(cluster, "paused");
        Duration timeout = Duration.ofSeconds(10);
        var gate = new CountDownLatch(1);
        Process worker = cluster.forkWorker("paused", STOP_ON_EXIT);
        try (var hub = new Hub()) {
            Workload.Builder app = Fixtures.webApp(hub.sampleApp()).setFiles(Map.of("sick", ""));
            app.getHealth().setStartTimeoutMillis(timeout.toMillis());
            Workload.Builder download = idler("")
                    .setArtifact(hub.serve("file", bytes("slow"), gate))
                    .setStallTimeoutMillis(timeout.toMillis());
            starting.run(app);
            starting.prints("ready");
            fetching.run(download);
            fetching.reaches(Stage.DOWNLOADING);

            signal("STOP", worker);
            Thread.sleep(timeout.toMillis());
            signal("CONT", worker);

            // A check that takes the file away has been made, and failed, after the pause.
            Path hiccup = Files.createFile(starting.folder(1).resolve("work/hiccup"));
            Files.delete(starting.folder(1).resolve("work/sick"));
            soon().until(() -> !Files.exists(hiccup));
            gate.countDown();
            starting.reaches(Stage.RUNNING);
            fetching.reaches(Stage.RUNNING);
        } finally {
            signal("CONT", worker);
            worker.destroy();
            if (!worker.waitFor(1, TimeUnit.MINUTES)) {
                worker.destroyForcibly();
            }
        }
    }

    @Test
    void aSecretThatWasChangedStaysMaskedAndIsWrittenNowhere() throws IOException {
        Replica web = Replica.on(cluster, "rotated");
        Path data = cluster.dataOf("rotated");
        Path secret = Files.createDirectories(
                        data.resolve("secrets/" + web.key().environment()))
                .resolve("db");
        Files.writeString(secret, "the-old-value");
        try (var unused = cluster.startWorker("rotated")) {
            web.run(idler("until [ -e go ]; do sleep 0.1; done; echo pw=$PW.").setSecrets(Map.of("PW", "db")));
            web.reaches(Stage.RUNNING);
        }
        Files.writeString(secret, "another");

        try (var unused = cluster.startWorker("rotated", STOP_ON_EXIT)) {
            assertThat(Fixtures.filesWith("the-old-value", data)).isEmpty();
            Files.createFile(web.folder(1).resolve("work/go"));

            soon().until(() -> !web.output().isEmpty());
            assertThat(web.output()).containsExactly("pw=*****.");
        }
    }

    @Test
    void anAdoptedServiceIsListedAndCheckedWhereItListensUntilItNextStarts() throws Exception {
        Replica web = Replica.on(cluster, "moved");
        Replica older = Replica.on(cluster, "moved");
        List<Replica> both = List.of(web, older);
        try (var hub = new Hub();
                var unused = cluster.startWorker("moved")) {
            for (Replica replica : both) {
                replica.run(Fixtures.webApp(hub.sampleApp()).setArgs(List.of("${SLIPWAY_ENVIRONMENT}")));
                replica.reaches(Stage.RUNNING);
            }
        }
        editJournalOf(older, entry -> entry.setHosts(null));

        try (var unused = cluster.startWorker("moved", STOP_ON_EXIT, "advertise-host=127.0.0.2")) {
            for (Replica replica : both) {
                StageEvent before = replica.reaches(Stage.RUNNING);
                StageEvent after = replica.says(event -> event.getIncarnation() > before.getIncarnation());

                assertThat(after).matches(event -> event.getHealthy() && event.getRestarts() == 0);
                assertThat(after.getAddresses()).isEqualTo(before.getAddresses());
            }
            web.processes().forEach(ProcessHandle::destroyForcibly);
            assertThat(web.says(event -> event.getRestarts() == 1 && event.getHealthy())
                            .getAddresses()
                            .get("http"))
                    .startsWith("127.0.0.2:");
        }
    }

    @Test
    void aServiceOnAnAddressThatTheMachineHasLostStartsAgainOnThePresentOne() throws IOException {
        Replica web = Replica.on(cluster, "renumbered");
        try (var unused = cluster.startWorker("renumbered")) {
            web.run(idler("").setPorts(Map.of("http", Fixtures.DYNAMIC_PORT)));
            web.reaches(Stage.RUNNING);
        }
        StageEvent before = web.reaches(Stage.RUNNING);
        List<ProcessHandle> stranded = web.processes();
        editJournalOf(web, entry -> entry.setHosts(new Hosts("192.0.2.77", "192.0.2.77")));

        try (var unused = cluster.startWorker("renumbered", STOP_ON_EXIT)) {
            StageEvent after =
                    web.says(event -> event.getIncarnation() > before.getIncarnation() && event.getHealthy());

            assertThat(after.getAddresses()).isEqualTo(before.getAddresses());
            assertThat(web.processes()).isNotEmpty().doesNotContainAnyElementsOf(stranded);
        }
    }

    @Test
    void aTypeWhoseTrialFailsAtTheStartIsOfferedOnceALaterTrialPasses() throws IOException {
        Path mended = home.resolve("mended");
        Path qemu = Files.writeString(home.resolve("qemu"), "#!/bin/sh\nread quit\n[ -e '" + mended + "' ]\n");
        assertThat(qemu.toFile().setExecutable(true)).isTrue();

        try (var unused = cluster.startWorker("flaky", "vm.qemu=" + qemu, "vm.qemu-img=" + qemu)) {
            assertThat(cluster.heartbeat("flaky", any -> true).getUnavailableTypes())
                    .containsKey("vm");

            Files.createFile(mended);

            assertThat(cluster.heartbeat("flaky", beat -> beat.getTypes().contains("vm"))
                            .getUnavailableTypes())
                    .doesNotContainKey("vm");
        }
    }

    @Test
    void anotherGenerationWithTheSameNumberReplacesTheOneInTheJournalOfWhichNoMoreIsSaid() {
        Replica web = Replica.on(cluster, "restored");
        StageEvent before;
        try (var unused = cluster.startWorker("restored")) {
            web.run(idler("echo forgotten"));
            before = web.reaches(Stage.RUNNING);
        }
        List<ProcessHandle> forgotten = web.processes();
        Generation namesake = generation(1, RUN, idler("echo wanted"));
        namesake.setAssignedAt(Instant.now());
        web.assign(List.of(namesake));

        try (var unused = cluster.startWorker("restored", STOP_ON_EXIT)) {
            web.says(event -> event.getIncarnation() > before.getIncarnation() && event.getStage() == Stage.RUNNING);

            assertThat(web.events())
                    .filteredOn(event -> event.getIncarnation() > before.getIncarnation())
                    .extracting(StageEvent::getStage)
                    .startsWith(Stage.STARTING);
            web.prints("wanted");
            assertThat(web.processes()).isNotEmpty().doesNotContainAnyElementsOf(forgotten);
        }
    }

    private static void signal(String name, Process process) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    private static void editJournalOf(Replica replica, Consumer<GenerationEntry> change) throws IOException {
        try (Stream<Path> files =
                Files.walk(cluster.dataOf(replica.key().node()).resolve("journal"))) {
            Path file = files.filter(
                            path -> path.toString().contains(replica.key().environment()))
                    .findFirst()
                    .orElseThrow();
            GenerationEntry entry = AvroFile.read(file, GenerationEntry.class).orElseThrow();
            change.accept(entry);
            AvroFile.write(file, entry);
        }
    }
}
