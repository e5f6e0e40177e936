package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The launcher's cache of parsed classes makes a start quicker, and can never make it fail. */
@SystemTest
class ClassArchiveIT {

    private static final String FROM_THE_ARCHIVE = "dev.slipway.cli.Slipway source: shared objects file";
    private static final String FROM_A_JAR = "dev.slipway.cli.Slipway source: file:";

    @Test
    void aLaterStartUsesTheArchiveUnlessItIsDamaged(Platform platform) throws IOException {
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
