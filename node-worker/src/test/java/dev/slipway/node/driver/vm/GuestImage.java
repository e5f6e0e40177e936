package dev.slipway.node.driver.vm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Tools;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The guest of examples/vm, built once for all tests. */
final class GuestImage {

    private static final int TOOL_MISSING = 69;

    private static byte[] raw;

    private GuestImage() {}

    static synchronized byte[] raw() throws IOException {
        if (raw == null) {
            run(Path.of("target"), "../../examples/vm/build-image", "guest.img");
            raw = Files.readAllBytes(Path.of("target/guest.img"));
        }
        return raw.clone();
    }

    static void run(Path folder, String... command) throws IOException {
        Process process = new ProcessBuilder(List.of(command))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        try {
            Tools.require(process.waitFor() != TOOL_MISSING, output);
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
        assertThat(process.exitValue()).as(output).isZero();
    }
}
