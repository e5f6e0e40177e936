package dev.slipway.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a JVM has used. */
final class Usage {

    private Usage() {}

    static double cpuMillis(long pid) {
        return ProcessHandle.of(pid)
                        .orElseThrow()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toNanos()
                / 1e6;
    }

    /** Of its living threads whose names begin so. Linux keeps 15 bytes of a name. */
    static double cpuMillisOfThreads(long pid, String... threads) {
        try (Stream<Path> tasks = Unchecked.get(() -> Files.list(Path.of("/proc/" + pid + "/task")))) {
            return tasks.mapToLong(task -> cpuNanos(task, threads)).sum() / 1e6;
        }
    }

    private static long cpuNanos(Path task, String... threads) {
        try {
            return Stream.of(threads).anyMatch(Files.readString(task.resolve("comm"))::startsWith)
                    ? Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ")[0])
                    : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    /** A class histogram follows a full collection. */
    static double liveHeapMegabytes(long pid) throws IOException {
        Process jcmd = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                        Long.toString(pid),
                        "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        String histogram = new String(jcmd.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        Matcher total = Pattern.compile("Total +\\d+ +(\\d+)").matcher(histogram);
        assertThat(total.find()).as(histogram).isTrue();
        return Long.parseLong(total.group(1)) / 1e6;
    }
}
