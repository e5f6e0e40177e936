package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Patience.await;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Internet;
import dev.slipway.system.harness.LongWire;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Unchecked;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Prints what a link costs. Run it alone. It fails if a command does, and never because of a figure. */
class LinkBenchmark {

    private static final Duration ROUND_TRIP = Duration.ofMillis(300);
    private static final Duration SETTLING = Duration.ofSeconds(30);
    private static final Duration IDLING = Duration.ofMinutes(1);
    private static final int RUNS = 5;
    private static final int LINKS = Integer.getInteger("links.count", 2_000);

    private final MarkdownTable table = new MarkdownTable("Figure", "Value");
    private final int port = Program.freePort();

    @AfterEach
    void print() {
        table.print();
    }

    /** The machine is a network namespace with an empty folder, and makes no archive of classes. */
    @Test
    void fromABareMachineToAnIdleLink() throws Exception {
        Internet.requirePossible();
        Path folder = Program.newFolder("bare");
        try (var internet = new Internet()) {
            Map<String, String> variables = Map.of(
                    "SLIPWAY_CACHE",
                    "",
                    "SLIPWAY_DATA",
                    folder.resolve("server").toString());
            internet.server()
                    .start(variables, "up", "--expose", Internet.SERVER + ":7443")
                    .awaitOutput("Slipway is ready");
            String invite = internet.server()
                    .start(variables, "nodes", "invite", "edge-1")
                    .awaitExit()
                    .succeeded()
                    .output();
            String command = invite.lines()
                    .map(String::strip)
                    .filter(line -> line.startsWith("curl "))
                    .findFirst()
                    .orElseThrow();
            Path output = folder.resolve("output");

            double millis = Samples.millis(() -> {
                internet.far()
                        .shell("cd '%s'; export HOME=$PWD SLIPWAY_CACHE= no_proxy='*'; (%s) >output 2>&1 &"
                                .formatted(folder, command));
                await("it is online")
                        .pollInterval(Duration.ofMillis(20))
                        .until(() ->
                                Files.exists(output) && Files.readString(output).contains("is online"));
            });
            table.row("From a bare machine to ONLINE", MarkdownTable.figure(millis / 1000, "s"));

            Thread.sleep(SETTLING.toMillis());
            long before = internet.far().bytesOnTheWire();
            Thread.sleep(IDLING.toMillis());
            table.row(
                    "An idle link, a minute",
                    MarkdownTable.figure((internet.far().bytesOnTheWire() - before) / 1e3, "kB"));
            ProcessHandle worker = ProcessHandle.of(
                            Long.parseLong(Files.readString(folder.resolve("slipway-data/slipway.lock"))
                                    .strip()))
                    .orElseThrow();
            table.row(
                    "An idle linked worker, PSS", MarkdownTable.figure(FootprintBenchmark.pssMegabytes(worker), "MB"));
        }
    }

    @Test
    void submitToRunningOverAFarLink() throws IOException {
        try (Platform platform = Platform.start("far-link", "--expose", "127.0.0.1:" + port);
                var wire = new LongWire(port, ROUND_TRIP);
                Worker far = platform.linkThrough("https://127.0.0.1:" + wire.port(), Map.of("SLIPWAY_CACHE", ""))) {
            Api api = platform.api();
            compare("Submit a `sleep` until it runs", api, far, () -> SlipwayContender.SLEEP);
            compare("The same with a new upload", api, far, () -> {
                byte[] build = Builds.zip("1", 0);
                String blob = "sha256:"
                        + HexFormat.of()
                                .formatHex(Unchecked.get(() -> MessageDigest.getInstance("SHA-256"))
                                        .digest(build));
                api.put("/v1/blobs/" + blob, build).expect(201);
                return SlipwayContender.SLEEP.withArtifact("blob", blob);
            });
        }
    }

    @Test
    void aFleetReconnectsAtOnce() throws Exception {
        try (Platform platform = Platform.start("links", "--expose", "127.0.0.1:" + port);
                var bus = new Bus(platform);
                var fleet = new LinkedFleet(platform, bus, LINKS)) {
            fleet.join();

            double millis = Samples.millis(fleet::reconnectAtOnce);
            Thread.sleep(SimulatedLink.KEEP_ALIVE.toMillis());
            table.row(
                    MarkdownTable.count(LINKS) + " links that reconnect at once, until the last is back",
                    MarkdownTable.figure(millis / 1000, "s"));
            table.row("Nodes called LOST meanwhile", MarkdownTable.count(fleet.lost()));
        }
    }

    private void compare(String work, Api api, Worker far, Supplier<Workload> workload) {
        double[] medians = Stream.of("local", far.id())
                .mapToDouble(node -> {
                    List<Workload> plans = Stream.generate(workload)
                            .limit(2 * RUNS)
                            .map(plan -> plan.with("node", node))
                            .toList();
                    Iterator<Workload> next = plans.iterator();
                    return Samples.timeWarm(
                                    RUNS,
                                    run -> SlipwayContender.awaitSuccess(
                                            SlipwayContender.submit(api, "e" + UUID.randomUUID(), next.next())))
                            .median();
                })
                .toArray();
        table.row(
                work,
                "%s on `local`, %s at %d ms: %s round trips more"
                        .formatted(
                                MarkdownTable.figure(medians[0], "ms"),
                                MarkdownTable.figure(medians[1], "ms"),
                                ROUND_TRIP.toMillis(),
                                MarkdownTable.figure((medians[1] - medians[0]) / ROUND_TRIP.toMillis())));
    }
}
