package dev.slipway.system.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** For tests that need programs which a machine may not have. */
public final class Tools {

    private Tools() {}

    /** Skips the test and says why, or fails it where SLIPWAY_REQUIRE_TOOLS is true, as in CI. */
    public static void require(boolean present, String whyNot) {
        if (Boolean.parseBoolean(System.getenv("SLIPWAY_REQUIRE_TOOLS"))) {
            Assertions.assertTrue(present, whyNot);
        }
        Assumptions.assumeTrue(present, whyNot);
    }

    /** The first of these programs that is on the PATH or in /usr/sbin. They are required in the same way. */
    public static Path find(String... names) {
        Optional<Path> found = Stream.of(names)
                .flatMap(name -> Stream.of((System.getenv("PATH") + ":/usr/sbin").split(":"))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
        require(found.isPresent(), "This test needs " + String.join(" or ", names) + " on the PATH");
        return found.orElseThrow();
    }

    public static boolean succeeds(String... command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return process.onExit().join().exitValue() == 0;
        } catch (IOException missing) {
            return false;
        }
    }
}
