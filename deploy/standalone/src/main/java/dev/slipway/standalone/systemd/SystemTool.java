package dev.slipway.standalone.systemd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Runs one of the machine's own programs. */
final class SystemTool {

    private static final Duration LIMIT = Duration.ofMinutes(5);

    private SystemTool() {}

    /** What it has printed. Empty if it has failed. */
    static Optional<String> ask(String... command) throws IOException, InterruptedException {
        Outcome outcome = outcomeOf(command);
        return outcome.succeeded ? Optional.of(outcome.output) : Optional.empty();
    }

    /** What it has printed. A failure is told in its own words. */
    static String run(String... command) throws IOException, InterruptedException {
        Outcome outcome = outcomeOf(command);
        if (!outcome.succeeded) {
            throw new CannotRunException("`%s` has failed: %s".formatted(String.join(" ", command), outcome.output));
        }
        return outcome.output;
    }

    /** False if it fails, or does not end in time. */
    static boolean succeeds(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.start();
        try {
            return process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly();
        }
    }

    private record Outcome(boolean succeeded, String output) {}

    private static Outcome outcomeOf(String... command) throws IOException, InterruptedException {
        Path output = Files.createTempFile("slipway-", ".out");
        try {
            boolean succeeded = succeeds(
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile()));
            return new Outcome(succeeded, new String(Files.readAllBytes(output), UTF_8).strip());
        } finally {
            Files.delete(output);
        }
    }
}
