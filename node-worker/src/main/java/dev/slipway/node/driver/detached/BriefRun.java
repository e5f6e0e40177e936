package dev.slipway.node.driver.detached;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.origin.AwakeClock;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** A program that the worker waits for, and of which nothing is left afterwards. Unlike a launch, it leaves no record. */
public final class BriefRun {

    /** The variable by which its descendants are found. What starts one elsewhere has to pass it on. */
    public static final String MARK = ProcessTable.MARK;

    /** It runs out only if a descendant still has the output open. */
    private static final Duration TIME_FOR_LAST_OUTPUT = Duration.ofSeconds(2);

    /** @param output the beginning of what it printed, with one character for each byte */
    public record Result(int code, String output) {}

    private final Process shell;
    private final String mark = "slipway-" + UUID.randomUUID();
    private final ProcessTable table;

    BriefRun(Path setsid, ProcessTable table) throws IOException {
        this.table = table;
        var builder = new ProcessBuilder(setsid.toString(), "/bin/sh", "-s")
                .directory(new File("/"))
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put(MARK, mark);
        shell = builder.start();
    }

    /** Empty if it has not ended in time. */
    Optional<Result> run(Program program, Duration timeout, int mostBytes)
            throws StepFailure, IOException, InterruptedException {
        var output = new ByteArrayOutputStream();
        var reader = new Thread(() -> read(output, mostBytes), "brief-run");
        reader.setDaemon(true);
        reader.start();
        try {
            try (OutputStream script = shell.getOutputStream()) {
                script.write(LaunchScript.inPlaceOfTheShell(program).getBytes(UTF_8));
            }
            if (!shell.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                return Optional.empty();
            }
            long ended = AwakeClock.nanoTime();
            while (reader.isAlive() && AwakeClock.since(ended).compareTo(TIME_FOR_LAST_OUTPUT) < 0) {
                reader.join(100);
            }
            return Optional.of(new Result(shell.exitValue(), output.toString(StandardCharsets.ISO_8859_1)));
        } finally {
            if (shell.isAlive() || reader.isAlive()) {
                table.killFamily(mark, shell.pid());
            }
        }
    }

    private void read(ByteArrayOutputStream output, int mostBytes) {
        try (InputStream printed = shell.getInputStream()) {
            byte[] buffer = new byte[4096];
            for (int count = printed.read(buffer); count >= 0; count = printed.read(buffer)) {
                output.write(buffer, 0, Math.min(count, mostBytes - output.size()));
            }
        } catch (IOException closed) {
            // Only the exit code decides.
        }
    }
}
