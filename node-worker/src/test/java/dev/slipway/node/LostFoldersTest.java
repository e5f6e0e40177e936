package dev.slipway.node;

import static dev.slipway.node.Cluster.STOP_ON_EXIT;
import static dev.slipway.node.Fixtures.soon;
import static dev.slipway.node.Replica.generation;
import static dev.slipway.node.Replica.idler;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ExitReason;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.specific.SpecificDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a worker does when the folder of a generation has been deleted. */
class LostFoldersTest extends WorkerCase {

    private final Replica web = Replica.on(cluster, "main");

    @ParameterizedTest
    @ValueSource(strings = {"", "work"})
    void aServiceIsPreparedAgainAfterItsNextExitAndStaysEstablished(String part) throws IOException {
        web.run(greeter());
        StageEvent first = web.runsAfter(0);
        web.prints("hello");

        delete(web.folder(1).resolve(part));
        web.kill();

        StageEvent back = web.runsAfter(1);
        assertThat(back.getLastExit().getSignal()).isEqualTo("SIGKILL");
        assertThat(back.getSha256()).isEqualTo(first.getSha256());
        assertThat(web.events())
                .filteredOn(event -> event.getSequence() > first.getSequence())
                .allMatch(StageEvent::getEstablished);
        soon().untilAsserted(() -> assertThat(web.output()).containsExactly("hello", "hello"));
    }

    @Test
    void aFolderThatTheWorkloadHasMadeAgainIsNotTakenForPrepared() throws IOException {
        web.run(greeter());
        web.prints("hello");
        web.runsAfter(0);

        delete(web.folder(1));
        Files.createDirectories(web.folder(1).resolve("work/logs"));
        web.kill();

        web.runsAfter(1);
        assertThat(web.folder(1).resolve("work/greeting")).exists();
    }

    @Test
    void aFolderThatGoesWhileWaitingIsFilledWithTheSameBytesThoughTheSourceIsAway() throws IOException {
        Workload.Builder definition;
        try (var brief = new Hub()) {
            definition = greeter(brief);
            web.assign(List.of(generation(1, Intent.PREPARE, definition)));
            web.reaches(Stage.WAITING);
        }
        delete(web.folder(1));

        web.run(definition);

        web.runsAfter(0);
        web.prints("hello");
    }

    @Test
    void aFolderThatGoesDuringTheDownloadIsFilledAllTheSame() throws IOException {
        var gate = new CountDownLatch(1);
        web.run(idler("cat greeting").setArtifact(hub.serve("greeting", Hub.bytes("slow hello\n"), gate)));
        web.reaches(Stage.DOWNLOADING);

        delete(web.folder(1));
        gate.countDown();

        web.runsAfter(0);
        web.prints("slow hello");
    }

    @Test
    void aServiceThatFailsItsCheckWithoutItsFolderIsStartedAgain() throws IOException {
        web.run(Fixtures.webApp(hub.sampleApp()));
        web.runsAfter(0);

        // The process keeps the folder that is moved away, and so finds the file.
        Path moved = Files.move(web.folder(1), home.resolve(web.key().environment()));
        Files.createFile(moved.resolve("work/sick"));

        assertThat(web.says(event -> event.getRestarts() == 1).getMessage()).contains("503", "folder gone");
        web.runsAfter(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theNextWorkerAdoptsWhatStillRunsStartsWhatHasEndedAndRunsNoJobTwice(boolean cgroups) throws IOException {
        String node = "away-" + cgroups;
        Replica alive = Replica.on(cluster, node);
        Replica dead = Replica.on(cluster, node);
        Replica job = Replica.on(cluster, node);
        try (var unused = cluster.startWorker(node, "use-cgroups=" + cgroups)) {
            alive.run(greeter());
            dead.run(greeter());
            job.run(greeter().setLifecycle(Lifecycle.JOB));
            List.of(alive, dead).forEach(replica -> replica.runsAfter(0));
            List.of(alive, dead, job).forEach(replica -> replica.prints("hello"));
        }
        List<ProcessHandle> survivors = alive.processes();
        dead.kill();
        job.kill();
        delete(cluster.dataOf(node).resolve("instances"));

        try (var unused = cluster.startWorker(node, STOP_ON_EXIT, "use-cgroups=" + cgroups)) {
            assertThat(alive.saysAfterWorkerOf(alive.runsAfter(0)))
                    .matches(event -> event.getHealthy() && event.getRestarts() == 0);
            assertThat(alive.processes()).isEqualTo(survivors);
            assertThat(dead.runsAfter(1).getLastExit().getReason()).isEqualTo(ExitReason.VANISHED);
            assertThat(job.reaches(Stage.FAILED).getLastExit().getReason()).isEqualTo(ExitReason.VANISHED);

            alive.kill();
            assertThat(alive.runsAfter(1).getLastExit().getSignal()).isEqualTo("SIGKILL");
            assertThat(alive.folder(1).resolve("work/greeting")).exists();
        }
    }

    @Test
    void aGenerationOfTheFirstReleaseIsAdoptedAndKeepsItsFolderThoughThatHasNoMark() throws IOException {
        Replica old = Replica.on(cluster, "upgraded");
        try (var unused = cluster.startWorker("upgraded")) {
            old.run(idler(""));
            old.runsAfter(0);
        }
        Files.delete(old.folder(1).resolve("prepared"));
        Path own = Files.createFile(old.folder(1).resolve("work/own"));
        keepFieldsUpTo(
                "failure",
                cluster.dataOf("upgraded")
                        .resolve("journal/generations/" + old.folder(1).getFileName() + ".avro"));

        try (var unused = cluster.startWorker("upgraded", STOP_ON_EXIT)) {
            assertThat(old.saysAfterWorkerOf(old.runsAfter(0)))
                    .matches(event -> event.getHealthy() && event.getLastExit() == null);
            old.kill();
            old.runsAfter(1);
            assertThat(own).exists();
        }
    }

    @Test
    void filesWithSecretsLeaveTheMemoryThoughTheirLinkHasGone() throws IOException {
        Files.writeString(
                Files.createDirectories(cluster.dataOf("main")
                                .resolve("secrets/" + web.key().environment()))
                        .resolve("db"),
                "private");
        web.run(idler("").setFiles(Map.of("conf", "${secret:db}")));
        web.runsAfter(0);
        Path inMemory = web.folder(1).resolve("work/conf").toRealPath();

        delete(web.folder(1));
        web.retire(1);

        assertThat(inMemory).doesNotExist();
        assertThat(web.processes()).isEmpty();
    }

    private static Workload.Builder greeter() throws IOException {
        return greeter(hub);
    }

    private static Workload.Builder greeter(Hub source) throws IOException {
        return idler("cat greeting")
                .setArtifact(source.serve("app.zip", Hub.zip(Map.of("greeting", Hub.bytes("hello\n")))));
    }

    /** Moved first, since the worker may be writing into it. */
    private static void delete(Path folder) throws IOException {
        DataFolder.deleteTree(Files.move(folder, home.resolve(UUID.randomUUID().toString())));
    }

    private static void keepFieldsUpTo(String last, Path journalFile) throws IOException {
        GenerationEntry entry =
                AvroFile.read(journalFile, GenerationEntry.class).orElseThrow();
        Schema present = entry.getSchema();
        Schema earlier = Schema.createRecord(
                present.getName(),
                null,
                present.getNamespace(),
                false,
                present.getFields().stream()
                        .limit(present.getField(last).pos() + 1L)
                        .map(field -> new Schema.Field(field, field.schema()))
                        .toList());
        try (var writer =
                new DataFileWriter<GenerationEntry>(new SpecificDatumWriter<>(earlier, entry.getSpecificData()))) {
            writer.create(earlier, journalFile.toFile()).append(entry);
        }
    }
}
