package dev.slipway.system.benchmark;

import static dev.slipway.system.benchmark.MarkdownTable.count;
import static dev.slipway.system.benchmark.MarkdownTable.figure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One {@code slipway up} with a great many linked nodes. It fails if a deployment does, and never because of a figure. */
@Timeout(value = 60, unit = TimeUnit.MINUTES)
class FleetBenchmark {

    private static final int NODES = Integer.getInteger("benchmark.nodes", 10_000);
    private static final Duration IDLING = Duration.ofSeconds(30);

    private final MarkdownTable table = new MarkdownTable(count(NODES) + " simulated linked nodes", "");

    @Test
    void anUpdateOnEveryNode() throws IOException, InterruptedException {
        try (Platform platform = Platform.startWith(
                        ScaleBenchmark.AS_IN_A_CLUSTER, "fleet", "--expose", "127.0.0.1:" + Program.freePort());
                var bus = new Bus(platform);
                var fleet = new LinkedFleet(platform, bus, NODES)) {
            long pid = platform.run().pid();
            double heapBefore = Usage.liveHeapMegabytes(pid);
            table.row("All have joined after", figure(Samples.millis(fleet::join) / 1000, "s"));

            Thread.sleep(SimulatedLink.KEEP_ALIVE.toMillis());
            double cpu = Usage.cpuMillis(pid);
            Thread.sleep(IDLING.toMillis());
            table.row("CPU while they idle", figure((Usage.cpuMillis(pid) - cpu) / IDLING.toMillis(), "cores"));
            table.row("Heap for each", figure((Usage.liveHeapMegabytes(pid) - heapBefore) * 1000 / NODES, "kB"));

            Workload everywhere = SimulatedFleet.SERVICE.with("replicas", "all");
            deploy("A first deployment with `replicas: all`", platform, bus, everywhere);
            deploy("Its update, a quarter at a time", platform, bus, everywhere.with("env", Map.of("RELEASE", "2")));
            table.row("Nodes called LOST meanwhile", count(fleet.lost()));
        } finally {
            table.print();
        }
    }

    private void deploy(String what, Platform platform, Bus bus, Workload workload) {
        long pid = platform.run().pid();
        double[] millisAndCpu = new double[2];
        long bytes = bus.bytesWrittenBy(() -> {
            double cpu = Usage.cpuMillis(pid);
            millisAndCpu[0] = Samples.millis(() -> {
                Deployment deployment = SlipwayContender.submit(platform.api(), "everywhere", workload);
                SlipwayContender.awaitSuccess(deployment);
            });
            millisAndCpu[1] = Usage.cpuMillis(pid) - cpu;
        });
        assertThat(platform.api().read("/v1/environments/everywhere").path("instances"))
                .filteredOn(instance -> instance.path("stage").asString().equals("RUNNING"))
                .hasSize(NODES);
        table.row(
                what,
                "%s, %s of CPU, %s to Kafka"
                        .formatted(
                                figure(millisAndCpu[0] / 1000, "s"),
                                figure(millisAndCpu[1] / 1000, "s"),
                                figure(bytes / 1e6, "MB")));
    }
}
