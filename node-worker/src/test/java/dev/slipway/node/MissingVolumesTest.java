package dev.slipway.node;

import static dev.slipway.node.Cluster.STOP_ON_EXIT;
import static dev.slipway.node.Replica.idler;
import static dev.slipway.schemas.node.Intent.PREPARE;
import static dev.slipway.schemas.node.Intent.RUN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.volume.VolumeMeter;
import dev.slipway.schemas.journal.DiskEntry;
import dev.slipway.schemas.journal.StackEntry;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** What a worker does about volumes that should be there, with the test as its orchestrator. */
@Timeout(180)
class MissingVolumesTest {

    @TempDir
    static Path home;

    static Cluster cluster;
    static ConfigurableApplicationContext worker;

    @TempDir
    Path aside;

    private final Replica db = Replica.on(cluster, "main");

    @BeforeAll
    static void start() throws Exception {
        cluster = new Cluster(home);
        worker = cluster.startWorker("main", STOP_ON_EXIT);
    }

    @AfterAll
    static void stop() throws Exception {
        worker.close();
        cluster.close();
    }

    @Test
    void aServiceThatHasStartedWaitsForItsVolumeEvenIfItsAssignmentStillCallsThatNew() throws IOException {
        db.assign(List.of(database(1, RUN, "data")));
        db.reaches(Stage.RUNNING);
        Files.writeString(db.volume("data").resolve("rows"), "three rows\n");

        Files.move(db.volume("data"), aside.resolve("data"));
        db.processes().forEach(ProcessHandle::destroyForcibly);

        assertThat(awaitsItsVolume().getMessage()).contains("the volume data");
        reports(VolumeReport::getMissing);
        assertThat(db.volume("data")).doesNotExist();
        assertThat(db.processes()).isEmpty();

        Files.move(aside.resolve("data"), db.volume("data"));

        db.prints("three rows");
        reports(report -> Long.valueOf(11).equals(report.getBytes()));
    }

    @Test
    void aWorkerThatHasNeverSeenAnInstanceMakesNoVolumeThatIsNotCalledNew() {
        db.assign(List.of(database(1, RUN)));

        awaitsItsVolume();

        assertThat(db.volume("data")).doesNotExist();
        assertThat(db.stages()).doesNotContain(Stage.STARTING);
    }

    @Test
    void aMissingVolumeIsFoundBeforeItsTurnToRun() {
        db.assign(List.of(database(1, PREPARE)));

        assertThat(db.reaches(Stage.WAITING)).isEqualTo(awaitsItsVolume());
    }

    @Test
    void anEmptyMountPointIsNoVolumeUntilTheVolumeIsCalledNewAgain() throws IOException {
        Path memory = Path.of("/dev/shm");
        Assumptions.assumeTrue(
                Files.isWritable(memory) && !Files.getFileStore(memory).equals(Files.getFileStore(home)),
                "there is no second file system");
        Path disk = Files.createTempDirectory(memory, "volume");
        try {
            Files.createDirectories(db.volume("data").getParent());
            Files.createSymbolicLink(db.volume("data"), disk);
            db.assign(List.of(database(1, RUN)));
            db.reaches(Stage.RUNNING);
            db.retire(1);
        } finally {
            Files.delete(disk);
        }
        Files.delete(db.volume("data"));
        Files.createDirectory(db.volume("data"));

        db.assign(List.of(database(2, RUN)));
        awaitsItsVolume();

        db.assign(List.of(database(3, RUN, "data")));
        db.reaches(3, Stage.RUNNING);
        db.retire(3, "data");
        assertThat(db.volume("data").getParent()).doesNotExist();
    }

    @Test
    void aStackThatIsCalledNewIsProtectedEvenIfItsGenerationNeverStarts() throws IOException {
        Path entry = Files.createDirectories(db.volume(Volumes.STACK)).resolve("stack.avro");
        AvroFile.write(entry, StackEntry.newBuilder().setName("older").build());

        db.run(Fixtures.workload().setType(WorkloadType.HEAT));
        db.reaches(Stage.FAILED);

        assertThat(AvroFile.read(entry, StackEntry.class).orElseThrow().getFoundBy())
                .containsExactly("d1");
    }

    @Test
    void aVmsFormerAndFailedDisksAreReportedAsSetAside() throws IOException {
        disk("a".repeat(64), new DiskEntry(false, 2L), 1000);
        long former = disk("b".repeat(64), new DiskEntry(false, 1L), 2000);
        long failed = disk("a".repeat(64) + ".failed-1", new DiskEntry(true, 0L), 4000);
        long neverCameUp = disk("c".repeat(64), new DiskEntry(true, 0L), 8000);

        worker.getBean(VolumeMeter.class)
                .reportSoon(new GenerationId(db.key().environment(), "web", 0, 1), List.of(Volumes.VM_DISK));

        reports(report -> report.getSetAsideBytes() == former + failed + neverCameUp
                && report.getBytes() > report.getSetAsideBytes() + 1000);
    }

    /** Gives the length of its files. */
    private long disk(String name, DiskEntry entry, int layerBytes) throws IOException {
        Path folder = Files.createDirectories(db.volume(Volumes.VM_DISK).resolve(name));
        AvroFile.write(folder.resolve("disk.avro"), entry);
        Files.write(folder.resolve("layer.qcow2"), new byte[layerBytes]);
        return layerBytes + Files.size(folder.resolve("disk.avro"));
    }

    private static Generation database(long number, Intent intent, String... newVolumes) {
        Generation generation =
                Replica.generation(number, intent, idler("cat data/rows").setVolumes(Map.of("data", "data")));
        generation.setNewVolumes(List.of(newVolumes));
        return generation;
    }

    private StageEvent awaitsItsVolume() {
        StageEvent event = db.says(any -> any.getError() != null);
        assertThat(event.getError().getCode()).isEqualTo(ErrorCode.VOLUME_MISSING);
        assertThat(event.getStage()).isEqualTo(Stage.WAITING);
        return event;
    }

    @Test
    void aFailedFirstStartNamesItsEmptyVolumesAndALaterOneStartsOnThem() {
        Map<String, String> volumes = Map.of("data", "data", "used", "used");
        db.run(Fixtures.shell("touch used/file; exit 1")
                .setLifecycle(Lifecycle.JOB)
                .setVolumes(volumes));

        assertThat(db.reaches(Stage.FAILED).getEmptyVolumes()).containsExactly("data");
        assertThat(db.retire(1).getEmptyVolumes()).containsExactly("data");
        assertThat(db.volume("data")).isEmptyDirectory();

        db.assign(List.of(Replica.generation(2, Intent.RUN, Replica.idler("").setVolumes(volumes))));
        db.reaches(2, Stage.RUNNING);
        assertThat(db.retire(2).getEmptyVolumes()).isEmpty();
    }

    @Test
    void aVolumeThatWasYetToBeMadeCountsAsEmptyAndAMissingOneDoesNot() throws IOException {
        Files.createDirectories(db.volume("unmounted"));
        Files.createFile(db.volume("unmounted.mounted"));
        Generation generation = Replica.generation(
                1, Intent.RUN, Replica.idler("").setVolumes(Map.of("fresh", "a", "gone", "b", "unmounted", "c")));
        generation.setNewVolumes(List.of("fresh"));
        db.assign(List.of(generation));

        assertThat(db.reaches(Stage.WAITING).getEmptyVolumes()).isEmpty();
        assertThat(db.retire(1).getEmptyVolumes()).containsExactly("fresh");
    }

    @Test
    void aRepeatedFailureDoesNotCallAVolumeEmptyThatHasBeenFilledSince() throws IOException {
        Workload.Builder job =
                Fixtures.shell("exit 1").setLifecycle(Lifecycle.JOB).setVolumes(Map.of("data", "data"));
        db.run(job);
        assertThat(db.reaches(Stage.FAILED).getEmptyVolumes()).containsExactly("data");

        Files.createFile(db.volume("data").resolve("file"));
        db.run(job);

        assertThat(db.says(event -> event.getStage() == Stage.FAILED && event.getKind() == StageEventKind.UPDATE)
                        .getEmptyVolumes())
                .isEmpty();
    }

    private void reports(Predicate<VolumeReport> wanted) {
        Fixtures.soon()
                .untilAsserted(() -> assertThat(cluster.signals)
                        .flatMap(signal -> signal.getHeartbeat().getVolumes())
                        .filteredOn(report ->
                                report.getEnvironment().equals(db.key().environment()))
                        .anyMatch(wanted));
    }
}
