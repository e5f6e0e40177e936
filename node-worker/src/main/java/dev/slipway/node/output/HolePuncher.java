package dev.slipway.node.output;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Frees the disk under the start of a file. Offsets stay as they are, so whoever appends to it loses nothing. */
final class HolePuncher {

    private static final long TIMEOUT_SECONDS = 10;

    private HolePuncher() {}

    static void free(Path file, long bytes) throws IOException {
        Process fallocate = new ProcessBuilder(
                        "fallocate", "--punch-hole", "--length", Long.toString(bytes), file.toString())
                .redirectErrorStream(true)
                .start();
        try {
            if (!fallocate.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new IOException("fallocate did not end within " + TIMEOUT_SECONDS + " s");
            }
            if (fallocate.exitValue() != 0) {
                throw new IOException(
                        new String(fallocate.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            fallocate.destroyForcibly();
        }
    }
}
