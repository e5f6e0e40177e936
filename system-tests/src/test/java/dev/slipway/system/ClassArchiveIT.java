package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The launcher's cache of parsed classes makes a start quicker, and can never make it fail. */
@SystemTest
class ClassArchiveIT {

    private static final String FROM_THE_ARCHIVE = "dev.slipway.cli.Slipway source: shared objects file";
    private static final String FROM_A_JAR = "dev.slipway.cli.Slipway source: file:";

    @Test
    void aLaterStartUsesTheArchiveUnlessItIsDamaged(Platform platform) throws IOException {
        assumeTrue(Program.canUseClassArchives(), "Java 17 uses no archive from a path with a space or the like");
        Path cache = Program.newFolder("a cache");
        assertThat(classesLoadedWith(cache, platform)).contains(FROM_A_JAR);

        Path archive = Program.awaitClassArchive(cache, "client");
        assertThat(classesLoadedWith(cache, platform)).contains(FROM_THE_ARCHIVE);

        byte[] whole = Files.readAllBytes(archive);
        Files.delete(archive);
        Files.write(archive, Arrays.copyOf(whole, whole.length / 2));
        assertThat(classesLoadedWith(cache, platform)).contains(FROM_A_JAR);
    }

    @Test
    void aCacheThatCannotBeMadeIsDoneWithout(Platform platform) throws IOException {
        Path file = Files.createFile(Program.newFolder("no cache").resolve("file"));

        assertThat(classesLoadedWith(file.resolve("cache"), platform)).contains(FROM_A_JAR);
    }

    @Test
    void anInstallationInAPathWithASpaceRunsTheClientAndTheServers(Platform platform) throws Exception {
        Path home = Program.newFolder("installed here");
        Program.system(
                "cp",
                "-R",
                Program.installed("bin").toString(),
                Program.installed("lib").toString(),
                home.toString());

        Map.of(List.of("nodes"), "local", List.of("node", "--help"), "--join").forEach((arguments, expected) -> {
            ProcessBuilder command =
                    Program.command(Map.of("SLIPWAY_DATA", platform.data().toString()), arguments);
            command.command().set(0, home.resolve("bin/slipway").toString());
            assertThat(Run.of(command, home.resolve("output"))
                            .awaitExit()
                            .succeeded()
                            .output())
                    .contains(expected);
        });
    }

    /** Also checks that the command prints its answer and nothing else. */
    private static String classesLoadedWith(Path cache, Platform platform) throws IOException {
        Path log = Program.newFolder("classes").resolve("loaded.log");
        Map<String, String> variables = Map.of(
                "SLIPWAY_DATA", platform.data().toString(),
                "SLIPWAY_CACHE", cache.toString(),
                "SLIPWAY_JAVA_OPTS", "-Xlog:class+load:file=" + log);
        assertThat(Program.run(variables, "nodes", "--json").succeeded().json().findValuesAsString("id"))
                .contains("local");
        return Files.readString(log);
    }
}
