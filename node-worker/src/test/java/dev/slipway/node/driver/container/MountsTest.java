package dev.slipway.node.driver.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.schemas.plan.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A container's volumes, files and working folder. */
class MountsTest extends ContainerCase {

    @Test
    void anEmptyVolumeGetsTheContentOwnerAndModeOfTheImagesFolderOnce() throws Exception {
        Map<String, byte[]> files = new TreeMap<>(Map.of("data/", new byte[0], "data/seed", "first\n".getBytes(UTF_8)));
        Workload job = workloadOf(registry, registry.image(Map.of(), Busybox.layer(), Busybox.tar(files, 999)))
                .setCommand(List.of(
                        "sh", "-c", "stat -c '%u %a' /data /data/seed; cat /data/seed; echo second >/data/seed"))
                .setVolumes(Map.of("data", "/data/"))
                .build();

        finish(run(job));
        finish(start(job, Map.of()));

        assertThat(output().lines()).containsExactly("999 755", "999 755", "first", "999 755", "999 755", "second");
    }

    @Test
    void aVolumeWhoseFillingWasCutShortIsFilledAgain() throws Exception {
        Path volume = Files.createDirectories(data.resolve("volumes/data"));
        Files.createFile(volume.resolve(VolumeSeeds.UNFINISHED));
        Files.writeString(volume.resolve("seed"), "fi");

        finish(run(workloadOf(
                        registry,
                        registry.image(
                                Map.of(), Busybox.layer(), Busybox.tar(Map.of("data/seed", "first".getBytes(UTF_8)))))
                .setCommand(List.of("sh", "-c", "ls -A /data; cat /data/seed; echo \" as $$\""))
                .setVolumes(Map.of("data", "/data"))
                .setInit(false)
                .build()));

        assertThat(output().lines()).containsExactly("seed", "first as 1");
    }

    @Test
    void aVolumeOfTheImageOutlastsARestartAndItsEndIsAnnounced() throws Exception {
        Workload job = image(Map.of("User", "1000", "Volumes", Map.of("/cache", Map.of(), "/data/sub", Map.of())))
                .setCommand(List.of("sh", "-c", "echo run >>/cache/runs; wc -l </cache/runs"))
                .setVolumes(Map.of("data", "/data"))
                .build();

        finish(run(job));
        finish(start(job, Map.of()));

        assertThat(output().lines()).containsExactly("1", "2");
        assertThat(notes).anyMatch(note -> note.contains("keeps data in /cache, which goes with this instance"));
    }

    @Test
    void theFoldersMadeForFilesAreTheUsersAndTheImagesOwnStayAsTheyAre() throws Exception {
        Workload job = image(Map.of("User", "1000"))
                .setCommand(List.of(
                        "sh",
                        "-c",
                        "stat -c %u /bin /bin/new /bin/new/deep /data/conf; cat /bin/new/deep/a /data/conf/b"))
                .setFiles(Map.of("/bin/new/deep/a", "a", "/data/conf/b", "b"))
                .setVolumes(Map.of("data", "/data"))
                .build();

        finish(run(job));

        assertThat(output().lines()).containsExactly("0", "1000", "1000", "1000", "ab");
    }

    @Test
    void aUserOfTheImageGetsVariablesFilesAndVolumesAsTheContainerSeesThem() throws Exception {
        Workload job = image(Map.of(
                        "User",
                        "1000",
                        "WorkingDir",
                        "/app",
                        "Entrypoint",
                        List.of("false"),
                        "Cmd",
                        List.of("unwanted")))
                .setCommand(List.of("./run"))
                .setArgs(List.of("${VOLUME_DATA}", "é \"x\""))
                .setEnv(Map.of("LINES", "a\nb", "ODD", " #=$x ", "LD_PRELOAD", "/of/the/container.so"))
                .setFiles(Map.of(
                        "run",
                                "#!/bin/sh\necho \"$# $2|$LINES|$ODD|$MAIN_DB_SQL_ADDRESS\"; cat /etc/my,app.ini; echo kept > $1/state; exit 7",
                        "/etc/my,app.ini", "host = ${SLIPWAY_HOST}"))
                .setVolumes(Map.of("data", "/var/lib/app"))
                .build();

        assertThat(run(job).awaitExit(LONG)).contains(new Exit(7, false));

        assertThat(output()).isEqualTo("2 é \"x\"|a\nb| #=$x |198.51.100.2:5432\nhost = 0.0.0.0");
        assertThat(data.resolve("volumes/data/state")).hasContent("kept");
    }

    @Test
    void thePlansUserAndWorkingFolderTakeThePlaceOfTheImages() throws Exception {
        finish(run(image(Map.of("User", "5", "WorkingDir", "/tmp"))
                .setCommand(List.of("sh", "-c", "id -u; id -g; pwd; cat conf/a; echo; stat -c %u /data"))
                .setUser("1000:50")
                .setWorkingDir("/srv/new")
                .setFiles(Map.of("conf/a", "a"))
                .setVolumes(Map.of("data", "/data"))
                .build()));

        assertThat(output().lines()).containsExactly("1000", "50", "/srv/new", "a", "1000");
    }

    private static void finish(Execution job) throws Exception {
        assertThat(job.awaitExit(LONG)).isPresent();
        job.stop(LONG);
    }
}
