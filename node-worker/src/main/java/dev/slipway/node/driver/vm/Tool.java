package dev.slipway.node.driver.vm;

import dev.slipway.node.driver.detached.Launcher;
import dev.slipway.origin.AwakeClock;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One of QEMU's programs, by its path or by its name on the worker's PATH. */
record Tool(String name) {

    private static final Duration TIMEOUT = Duration.ofMinutes(10);
    private static final int MAX_COMPLAINT_BYTES = 300;

    /** @param complaint the start of its standard error, on one line */
    record Result(int code, String complaint) {}

    Optional<Path> find() {
        String searchPath = System.getenv().getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin");
        return Launcher.find(name, searchPath, Path.of("").toAbsolutePath());
    }

    List<String> command(List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(arguments);
        command.add(
                0,
                find().orElseThrow(() -> new IOException(name + " is missing")).toString());
        return command;
    }

    /** Runs it to its end. An interrupt kills it. */
    Result run(Path folder, String input, List<String> arguments) throws IOException, InterruptedException {
        Path errors = Files.createTempFile("slipway-qemu", ".log");
        try {
            var builder = new ProcessBuilder(command(arguments))
                    .directory(folder.toFile())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(errors.toFile());
            builder.environment().clear();
            int code = await(builder.start(), input);
            try (var in = Files.newInputStream(errors)) {
                String text = new String(in.readNBytes(MAX_COMPLAINT_BYTES), StandardCharsets.UTF_8);
                return new Result(code, text.replaceAll("\\p{Cc}+", " ").strip());
            }
        } finally {
            Files.delete(errors);
        }
    }

    /** As {@link #run}, where a failure is the node's own fault. */
    void expect(Path folder, String... arguments) throws IOException, InterruptedException {
        Result result = run(folder, "", List.of(arguments));
        if (result.code() != 0) {
            throw new IOException(name + " exited with code " + result.code() + ": " + result.complaint());
        }
    }

    private int await(Process process, String input) throws IOException, InterruptedException {
        try {
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(StandardCharsets.UTF_8));
            } catch (IOException endedWithoutReading) {
                // Its exit code says more.
            }
            if (!AwakeClock.waitFor(process, TIMEOUT)) {
                throw new IOException(name + " did not end within " + TIMEOUT.toMinutes() + " minutes");
            }
            return process.exitValue();
        } finally {
            process.destroyForcibly().onExit().join();
        }
    }
}
