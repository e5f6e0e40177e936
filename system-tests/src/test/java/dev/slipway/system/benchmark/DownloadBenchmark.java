package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Builds.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Prints the figures of docs/downloads.md. It fails if a deployment does, and never because of a time. */
@SystemTest
class DownloadBenchmark {

    private static final int RUNS = 3;
    private static final int FAR_FILE_SIZE = 32 * MIB;

    @BeforeAll
    static void warmUp(Environment environment, Hub hub) {
        environment.deploy(environment.app("web", hub.serve(Builds.zip("warm", FAR_FILE_SIZE))));
        remove(environment);
    }

    @Test
    void fiveWorkers(Platform platform, Hub hub) {
        List<Worker> workers = new ArrayList<>();
        try {
            while (workers.size() < 5) {
                workers.add(platform.join());
            }
            List<Double> seconds = new ArrayList<>();
            List<Double> reads = new ArrayList<>();
            for (int run = 0; run < RUNS; run++) {
                HubFile file = hub.serve(Builds.zip("shared", FAR_FILE_SIZE)).throttledTo(MIB);
                Environment environment = platform.newEnvironment(hub);
                Instant began = Instant.now();
                environment.deploy(workers.stream()
                        .map(worker ->
                                environment.app("on-" + worker.id(), file).on(worker))
                        .toArray(Workload[]::new));
                seconds.add(seconds(began, Instant.now()));
                remove(environment);
                reads.add(file.timesServed());
            }
            print("five workers: seconds to deploy", seconds);
            print("five workers: times the hub is read", reads);
        } finally {
            workers.forEach(Worker::close);
        }
    }

    @Test
    void aGibibyteOnASmallHeap(Platform platform, Hub hub) throws Exception {
        Path file = Program.newFolder("large").resolve("large.tar");
        fill(file);
        try (var fast = new FastHub(file);
                Worker worker = platform.joinWithJavaOptions("-Xmx256m -Dslipway.node.transfer.cache-size=2GB")) {
            List<Double> curl = new ArrayList<>();
            List<Double> slipway = new ArrayList<>();
            for (int run = 0; run < RUNS; run++) {
                makeUnique(file);
                Instant began = Instant.now();
                String sha256 = curlPipedToSha256sum(fast.url());
                curl.add(seconds(began, Instant.now()));

                Environment environment = platform.newEnvironment(hub);
                Map<String, Object> job = Map.of(
                        "lifecycle", "job",
                        "artifact", Map.of("url", fast.url(), "sha256", sha256),
                        "command", List.of("test", "-s", "padding"));
                began = Instant.now();
                Deployment deployment = environment.deploy(new Workload("large", job).on(worker));
                slipway.add(seconds(began, reached("UNPACKING", deployment)));
                remove(environment);
            }
            print("1 GiB: seconds for curl | sha256sum", curl);
            print("1 GiB: seconds from request to verified", slipway);
            print("1 GiB: the worker's peak resident MiB", List.of(peakResidentMib(worker)));
        } finally {
            Files.delete(file);
        }
    }

    /** Waits, so that the clean-up does not run into the next measurement. */
    private static void remove(Environment environment) {
        environment
                .accepted(environment.api().delete(environment.path() + "?purge=true"))
                .succeeds();
    }

    private static Instant reached(String stage, Deployment deployment) {
        return deployment
                .api()
                .read(deployment.path() + "/events")
                .path("items")
                .valueStream()
                .filter(event -> event.path("stage").asString().equals(stage))
                .map(event -> Instant.parse(event.path("time").asString()))
                .findFirst()
                .orElseThrow();
    }

    /** An archive, so that the stage UNPACKING marks the end of verifying. */
    private static void fill(Path tar) throws IOException, InterruptedException {
        Path file = tar.resolveSibling("padding");
        byte[] block = new byte[MIB];
        new Random().nextBytes(block);
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < 1024; i++) {
                out.write(block);
            }
        }
        Process packing = new ProcessBuilder("tar", "-cf", tar.toString(), "padding")
                .directory(tar.getParent().toFile())
                .start();
        assertThat(packing.waitFor()).isZero();
        Files.delete(file);
    }

    /** A tar has no checksum over its content, so a few bytes in the middle give it a digest that no cache has. */
    private static void makeUnique(Path tar) throws IOException {
        try (FileChannel content = FileChannel.open(tar, StandardOpenOption.WRITE)) {
            content.write(UTF_8.encode(UUID.randomUUID().toString()), MIB);
        }
    }

    private static String curlPipedToSha256sum(String url) throws IOException, InterruptedException {
        Process sha256sum = ProcessBuilder.startPipeline(List.of(
                        new ProcessBuilder("curl", "-fsS", "--noproxy", "*", url), new ProcessBuilder("sha256sum")))
                .get(1);
        String output = new String(sha256sum.getInputStream().readAllBytes(), UTF_8);
        assertThat(sha256sum.waitFor()).isZero();
        return output.substring(0, 64);
    }

    private static double peakResidentMib(Worker worker) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + worker.run().pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    private static double seconds(Instant from, Instant to) {
        return Duration.between(from, to).toMillis() / 1000.0;
    }

    private static void print(String figure, List<Double> runs) {
        String values = runs.stream()
                .map(value -> String.format(Locale.ROOT, "%7.2f", value))
                .collect(Collectors.joining());
        System.out.printf("%-56s%s%n", figure, values);
    }
}
