package dev.slipway.system.benchmark;

import static dev.slipway.system.benchmark.MarkdownTable.count;
import static dev.slipway.system.benchmark.MarkdownTable.figure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.benchmark.Traffic.Ending;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/**
 * The real gateway, orchestrator and broker of {@code slipway up}, with simulated nodes. It fails if a deployment does
 * or an event is lost, and never because of a time.
 */
@Timeout(value = 60, unit = TimeUnit.MINUTES)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ScaleBenchmark {

    private static final int NODES = Integer.getInteger("benchmark.nodes", 2000);
    private static final int HISTORY = Integer.getInteger("benchmark.history", 100_000);
    private static final int READS = Integer.getInteger("benchmark.reads", 1000);
    private static final int INSTANCES = Integer.getInteger("benchmark.instances", 2000);
    private static final int REPLICAS = Integer.getInteger("benchmark.replicas", 500);
    private static final int STREAMS = Integer.getInteger("benchmark.streams", 5000);
    private static final int STREAMS_A_DEPLOYMENT = 5;
    private static final int EVENTS_A_SECOND = Integer.getInteger("benchmark.events-per-second", 200);
    private static final int RUNS = Integer.getInteger("benchmark.runs", 3);
    private static final int SECONDS = Integer.getInteger("benchmark.seconds", 15);

    /** {@code up} holds the optimising compiler back and starts with a small heap. A cluster's services do neither. */
    static final Map<String, String> AS_IN_A_CLUSTER = Map.of(
            "SLIPWAY_CACHE",
            "",
            "SLIPWAY_JAVA_OPTS",
            "-Xms1g -XX:Tier4InvocationThreshold=5000 -XX:Tier4MinInvocationThreshold=600"
                    + " -XX:Tier4CompileThreshold=15000 -XX:Tier4BackEdgeThreshold=40000"
                    + " -XX:Tier3InvocationThreshold=200 -XX:Tier0InvokeNotifyFreqLog=7"
                    + " -XX:+C1ProfileBranches -XX:+C1ProfileCalls -XX:+C1ProfileVirtualCalls"
                    + " -XX:+C1ProfileInlinedCalls -XX:+C1ProfileCheckcasts");

    private static Platform platform;
    private static Api api;
    private static Bus bus;
    private static SimulatedFleet fleet;

    @BeforeAll
    static void start() {
        platform = Platform.startWith(AS_IN_A_CLUSTER, "scale", SlipwayContender.NO_RATE_LIMIT);
        api = platform.api();
        bus = new Bus(platform);
        fleet = new SimulatedFleet(bus, NODES);
        Patience.await("the simulated nodes register").until(() -> {
            fleet.check();
            return api.get("/v1/nodes/simulated-" + (NODES - 1)).status() == 200;
        });
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            fleet.check();
            fleet.close();
            bus.close();
        } finally {
            platform.close();
        }
    }

    @Test
    @Order(1)
    void throughputAndHistory() throws Exception {
        var traffic = new Traffic(List.of(api), bus, Math.min(NODES, HISTORY / 10));
        traffic.deployUntil(HISTORY / 10);
        Map<String, Double> early = costs(traffic);
        double earlyHeap = liveHeapMegabytes();

        double platformCpu = Usage.cpuMillis(platform.run().pid());
        double ownCpu = Usage.cpuMillis(ProcessHandle.current().pid());
        long began = System.nanoTime();
        List<Ending> run = traffic.deployUntil(HISTORY);
        double seconds = (run.get(run.size() - 1).seenAt() - began) / 1e9;
        platformCpu = Usage.cpuMillis(platform.run().pid()) - platformCpu;
        ownCpu = Usage.cpuMillis(ProcessHandle.current().pid()) - ownCpu;
        new MarkdownTable(count(run.size()) + " deployments on " + count(NODES) + " simulated nodes", "")
                .row("Finished a second, over " + figure(seconds, "s"), figure(run.size() / seconds))
                .row("In the slowest tenth of the run", figure(slowestTenth(run)))
                .row(
                        "From the request to the end, median",
                        figure(
                                Samples.of(run.stream().map(Ending::millis).toList())
                                        .median(),
                                "ms"))
                .row("CPU for each: gateway, orchestrator and broker", figure(platformCpu / run.size(), "ms"))
                .row("CPU for each: clients and simulated nodes", figure(ownCpu / run.size(), "ms"))
                .print();

        var table = new MarkdownTable(
                "Median, with simulated nodes", count(HISTORY / 10) + " deployments", count(HISTORY), "Ratio");
        costs(traffic).forEach((what, late) -> table.growth(what, early.get(what), late, "ms"));
        table.growth("Live heap of the whole process", earlyHeap, liveHeapMegabytes(), "MB")
                .print();
    }

    @Test
    @Order(2)
    void oneLargeDeployment() {
        rollOut("warm", INSTANCES);
        List<Rollout> small = new ArrayList<>();
        List<Rollout> large = new ArrayList<>();
        for (int run = 0; run < RUNS; run++) {
            small.add(rollOut("small-" + run, INSTANCES / 10));
            large.add(rollOut("large-" + run, INSTANCES));
        }
        var table = new MarkdownTable(
                "Median, with simulated nodes", count(INSTANCES / 10) + " instances", count(INSTANCES), "Ratio");
        Map<String, Function<Rollout, Cost>> kinds = new LinkedHashMap<>();
        kinds.put("A first deployment", Rollout::first);
        kinds.put("A rolling update, a quarter at a time", Rollout::update);
        kinds.forEach((what, kind) -> table.growth(
                        what,
                        median(small, kind.andThen(Cost::millis)),
                        median(large, kind.andThen(Cost::millis)),
                        "ms")
                .growth(
                        "Written to Kafka for it",
                        median(small, kind.andThen(Cost::megabytes)),
                        median(large, kind.andThen(Cost::megabytes)),
                        "MB"));
        table.print();
    }

    @Test
    @Order(3)
    void oneAtATime() {
        Map<Integer, Cost> costs = new TreeMap<>();
        for (int replicas : List.of(REPLICAS / 10, REPLICAS)) {
            Workload service = SimulatedFleet.SERVICE.with("replicas", replicas).with("update", Map.of("batch", 1));
            deploy("single-" + replicas, service);
            costs.put(replicas, deploy("single-" + replicas, service.with("env", Map.of("RELEASE", "2"))));
        }
        Cost small = costs.get(REPLICAS / 10);
        Cost large = costs.get(REPLICAS);
        new MarkdownTable("With simulated nodes", count(REPLICAS / 10) + " instances", count(REPLICAS), "Ratio")
                .growth("A rolling update with `batch: 1`", small.millis() / 1000, large.millis() / 1000, "s")
                .growth("Written to Kafka for it", small.megabytes(), large.megabytes(), "MB")
                .print();
    }

    @Test
    @Order(4)
    void openStreams() throws Exception {
        var watched = new Deployment[STREAMS / STREAMS_A_DEPLOYMENT];
        Clients.run(
                8,
                watched.length,
                job -> watched[job] = SlipwayContender.submit(api, "watched-" + job, SimulatedFleet.ENDLESS_SERVICE));
        Patience.await("the deployments start").until(() -> fleet.work().endlessInstances() == watched.length);
        double heapBefore = liveHeapMegabytes();
        try (var audience = new Audience(platform.connection().path("token").asString())) {
            Clients.run(8, STREAMS, job -> audience.watch(watched[job / STREAMS_A_DEPLOYMENT]));
            double heap = liveHeapMegabytes() - heapBefore;
            timeEvents(audience, SECONDS * EVENTS_A_SECOND);
            Samples delays = timeEvents(audience, SECONDS * EVENTS_A_SECOND);
            assertThat(audience.size()).isEqualTo(STREAMS);
            new MarkdownTable(count(STREAMS) + " open streams, with simulated nodes", "")
                    .row("From a node's stage event to a client, median", figure(delays.median(), "ms"))
                    .row("The same, p99", figure(delays.percentile(99), "ms"))
                    .row("Heap for each stream", figure(heap * 1000 / STREAMS, "kB"))
                    .print();
        }
    }

    /** Events go out on schedule, whether or not the earlier ones have arrived. */
    private static Samples timeEvents(Audience audience, int events) {
        long began = System.nanoTime();
        for (int event = 0; event < events; event++) {
            LockSupport.parkNanos(began + TimeUnit.SECONDS.toNanos(event) / EVENTS_A_SECOND - System.nanoTime());
            fleet.work().say(event % fleet.work().endlessInstances(), Audience.stamp());
        }
        Patience.await("every event reaches every stream of its deployment")
                .until(audience::arrivals, arrivals -> arrivals == events * STREAMS_A_DEPLOYMENT);
        return audience.takeDelays();
    }

    /** Median milliseconds of one client's requests, with nothing else going on but heartbeats. */
    private static Map<String, Double> costs(Traffic traffic) {
        List<Ending> history = traffic.endings();
        Map<String, Function<Ending, String>> reads = new LinkedHashMap<>();
        // The machine's own speed drifts in the time between the two readings, and this shows by how much.
        reads.put("Read a node, which has no history", any -> "/v1/nodes/local");
        reads.put("Read any deployment", any -> "/v1/deployments/" + any.id());
        reads.put("Read its events", any -> "/v1/deployments/" + any.id() + "/events");
        reads.put("Read any environment", any -> "/v1/environments/" + any.environment());
        reads.put("List the newest 50 deployments", any -> "/v1/deployments?limit=50");
        reads.put("List an environment's newest 4", any -> "/v1/deployments?limit=4&environment=" + any.environment());
        reads.put("List the running ones", any -> "/v1/deployments?state=RUNNING");
        reads.put("List 50 environments", any -> "/v1/environments?limit=50");
        var random = new Random(1);
        Map<String, Double> costs = new LinkedHashMap<>();
        reads.forEach((what, path) -> costs.put(
                what,
                Samples.timeWarm(
                                READS,
                                run -> api.get(path.apply(history.get(random.nextInt(history.size()))))
                                        .expect(200))
                        .median()));
        costs.put(
                "A new deployment, until it has ended",
                Samples.timeWarm(READS / 20, run -> SlipwayContender.awaitSuccess(traffic.submit()))
                        .median());
        return costs;
    }

    private static double slowestTenth(List<Ending> run) {
        int tenth = (run.size() - 1) / 10;
        return IntStream.range(0, 10)
                .mapToLong(part -> run.get((part + 1) * tenth).seenAt()
                        - run.get(part * tenth).seenAt())
                .mapToDouble(nanos -> tenth / (nanos / 1e9))
                .min()
                .orElseThrow();
    }

    private static Rollout rollOut(String environment, int replicas) {
        Workload service = SimulatedFleet.SERVICE.with("replicas", replicas);
        return new Rollout(
                deploy(environment, service), deploy(environment, service.with("env", Map.of("RELEASE", "2"))));
    }

    private static Cost deploy(String environment, Workload workload) {
        double[] millis = new double[1];
        long bytes = bus.bytesWrittenBy(() -> millis[0] = Samples.millis(
                () -> SlipwayContender.awaitSuccess(SlipwayContender.submit(api, environment, workload))));
        return new Cost(millis[0], bytes / 1e6);
    }

    private static double median(List<Rollout> runs, Function<Rollout, Double> part) {
        return Samples.of(runs.stream().map(part).toList()).median();
    }

    private static double liveHeapMegabytes() throws IOException {
        return Usage.liveHeapMegabytes(platform.run().pid());
    }

    private record Cost(double millis, double megabytes) {}

    private record Rollout(Cost first, Cost update) {}
}
