package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Server;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

/**
 * Prints what Slipway costs to start and to keep running. Run it alone: PSS divides the JVM's own pages among all the
 * JVMs on the machine. It fails if a command does, and never because of a figure.
 */
class FootprintBenchmark {

    private static final int COMMANDS = 11;
    private static final int SLEEPERS = 100;
    private static final Duration SETTLING = Duration.ofSeconds(45);
    private static final Duration IDLING = Duration.ofSeconds(60);

    private final List<String> rows = new ArrayList<>(List.of("| Figure | Value |", "| --- | --- |"));

    @Test
    void fromAFirstStartToAHundredWorkloads() throws Exception {
        forgetClassArchives();
        long began = System.nanoTime();
        try (Platform platform = Platform.startWith(Map.of(), "footprint")) {
            row("`up` to ready, the first time", "%.1f s", secondsSince(began));
            began = System.nanoTime();
            try (Worker worker = platform.join()) {
                row("`node --join` to online, the first time", "%.1f s", secondsSince(began));
                row("`status`, the first time", "%.2f s", timeStatus(platform));
                List.of("client", "node", "up").forEach(program -> Program.awaitClassArchive(Program.cache(), program));
                row("An idle worker, PSS", "%.0f MB", pssMegabytes(process(worker)));
                row("`node --join` to online, later", "%.1f s", timeRestart(worker));
            }
            row("`up` to ready, the second time", "%.1f s", timeRestart(platform));
            row("`up` to ready, the third time", "%.1f s", timeRestart(platform));
            measureIdle(process(platform));
            row(
                    "`status`, later (median of " + COMMANDS + ")",
                    "%.2f s",
                    median(DoubleStream.generate(() -> timeStatus(platform)).limit(COMMANDS)));
            measureWithSleepers(platform);
        }
        rows.forEach(System.out::println);
    }

    private void measureIdle(ProcessHandle up) throws IOException, InterruptedException {
        Thread.sleep(SETTLING.toMillis());
        double before = Usage.cpuMillis(up.pid());
        long written = bytesWritten(up);
        Thread.sleep(IDLING.toMillis());
        row("An idle `up`, CPU", "%.1f%% of a core", 100 * (Usage.cpuMillis(up.pid()) - before) / IDLING.toMillis());
        row(
                "An idle `up`, written to disk",
                "%.1f MB an hour",
                (bytesWritten(up) - written) / 1e6 * Duration.ofHours(1).dividedBy(IDLING));
        row("An idle `up`, PSS", "%.0f MB", pssMegabytes(up));
    }

    private void measureWithSleepers(Platform platform) throws IOException {
        try (var hub = new Hub();
                Environment environment = platform.newEnvironment(hub)) {
            environment.deploy(
                    new Workload("sleeper", Map.of("command", List.of("sleep", "600"), "replicas", SLEEPERS)));
            List<ProcessHandle> descendants = process(platform).descendants().toList();
            assertThat(descendants).hasSizeGreaterThanOrEqualTo(SLEEPERS);
            double total = pssMegabytes(process(platform));
            for (ProcessHandle descendant : descendants) {
                total += pssMegabytes(descendant);
            }
            row("`up` and all that it started for " + SLEEPERS + " `sleep`s, PSS", "%.0f MB", total);
        }
    }

    private static void forgetClassArchives() throws IOException {
        try (DirectoryStream<Path> archives =
                Files.newDirectoryStream(Files.createDirectories(Program.cache()), "*.jsa")) {
            for (Path archive : archives) {
                Files.delete(archive);
            }
        }
    }

    private static double timeRestart(Server server) {
        server.stop();
        long began = System.nanoTime();
        server.start();
        return secondsSince(began);
    }

    private static double timeStatus(Platform platform) {
        long began = System.nanoTime();
        platform.cli("status").succeeded();
        return secondsSince(began);
    }

    private static ProcessHandle process(Server server) {
        return ProcessHandle.of(server.run().pid()).orElseThrow();
    }

    static double pssMegabytes(ProcessHandle process) throws IOException {
        return counter(process, "smaps_rollup", "Pss:") * 1024 / 1e6;
    }

    /** In whole pages, as the disk gets them: a flushed record of a few bytes counts as 4 kB. */
    private static long bytesWritten(ProcessHandle process) throws IOException {
        return counter(process, "io", "write_bytes:");
    }

    private static long counter(ProcessHandle process, String file, String name) throws IOException {
        String line = Files.readAllLines(Path.of("/proc/" + process.pid(), file)).stream()
                .filter(each -> each.startsWith(name))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", ""));
    }

    private static double median(DoubleStream runs) {
        double[] sorted = runs.sorted().toArray();
        return sorted[sorted.length / 2];
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    private void row(String figure, String format, double value) {
        rows.add("| " + figure + " | " + String.format(Locale.ROOT, format, value) + " |");
    }
}
