package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What cannot start says why in one sentence. */
class RefusalsIT {

    @TempDir
    Path dir;

    @Test
    void aBusyPort() throws IOException {
        try (var busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(refusal("up", "--data", dir, "--port", busy.getLocalPort()))
                    .contains("Port " + busy.getLocalPort(), "--port");
        }
    }

    @Test
    void aPlanThatIsNotThere() {
        assertThat(refusal("up", "nowhere.yaml", "--data", dir, "--port", 0)).contains("nowhere.yaml");
        assertThat(dir).isEmptyDirectory();
    }

    @Test
    void aDataFolderThatIsAFile() throws IOException {
        Path file = Files.createFile(dir.resolve("notes"));

        assertThat(refusal("up", "--data", file, "--port", 0)).contains(file + " is in the way");
    }

    @Test
    void aDamagedInstallationFileWhoseContentStaysSecret() throws IOException {
        Files.writeString(dir.resolve("installation.json"), "{\"token\": hush");

        assertThat(refusal("up", "--data", dir, "--port", 0))
                .contains("installation.json is damaged")
                .doesNotContain("hush");
    }

    @Test
    void aKafkaFolderThatHasVanishedWhichIsNotMadeAgain() throws IOException {
        Path node = Files.createDirectory(dir.resolve("node"));
        Files.writeString(node.resolve(ClusterFolder.FILE), "slipway.assignments=some-id with 12 partitions\n");

        assertThat(refusal("up", "--data", dir, "--port", 0))
                .contains(dir.resolve("kafka") + " is missing", "slipway leave-cluster " + dir);
        assertThat(dir.resolve("kafka")).doesNotExist();

        Program.run(Map.of(), "leave-cluster", dir).succeeded();
        assertThat(ClusterFolder.hasJoined(node)).isFalse();
    }

    @Test
    void aNodeWithAnIdThatIsTakenOrNoDnsLabel() {
        assertThat(refusal("node", "--id", "local", "--data", dir, "--join", dir))
                .contains("'local' belongs to");
        assertThat(refusal("node", "--id", "Edge_1", "--data", dir, "--join", dir))
                .contains("lower-case", "Edge_1");
    }

    @Test
    void aNodeThatJoinsAFolderWhereNothingHasRun() {
        assertThat(refusal("node", "--id", "edge", "--data", dir.resolve("edge"), "--join", dir))
                .contains("No `slipway up` has run on " + dir);
    }

    @Test
    void aMissingJava() {
        assertThat(Program.run(Map.of("JAVA_HOME", dir.toString()), "status").refusal())
                .contains("Java 17", "JAVA_HOME");
    }

    @Test
    void anOldJava() throws IOException {
        Path java = Files.createDirectory(dir.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"1.8.0_412\"' >&2\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));

        assertThat(Program.run(Map.of("JAVA_HOME", dir.toString()), "status").refusal())
                .contains("Java 17", "1.8.0_412");
    }

    @Test
    void aMisspeltOptionWhichIsNotTakenForASetting() {
        Run run = Program.run(Map.of(), "up", "--data", dir, "--port", 0, "--lable=a");

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.output()).contains("Unknown option: '--lable'", "--label");
    }

    private static String refusal(Object... arguments) {
        return Program.run(Map.of(), arguments).refusal();
    }
}
