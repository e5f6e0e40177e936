package dev.slipway.system.benchmark;

import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Nodes that do {@link SimulatedWork} and send heartbeats on the real topics. They share one connection to Kafka, and send no logs. */
final class SimulatedFleet implements AutoCloseable {

    static final Map<String, String> LABELS = Map.of("kind", "simulated");
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(5);

    static final Workload SERVICE = SlipwayContender.SLEEP.with("nodeLabels", LABELS);

    static final Workload ENDLESS_SERVICE = new Workload(SimulatedWork.ENDLESS, SERVICE.fields());

    private final Bus bus;
    private final ScheduledExecutorService pulse = Executors.newSingleThreadScheduledExecutor();

    private final Future<?> heartbeats;

    private final SimulatedWork work;

    SimulatedFleet(Bus bus, int nodes) {
        this.bus = bus;
        work = new SimulatedWork(event -> bus.send(Topics.STAGE_EVENTS, event.getEnvironment(), event));
        bus.follow(Topics.ASSIGNMENTS, work::assigned);
        var beats = new AtomicInteger();
        heartbeats = pulse.scheduleAtFixedRate(
                () -> beat("simulated-" + beats.getAndIncrement() % nodes),
                0,
                HEARTBEAT_INTERVAL.toNanos() / nodes,
                TimeUnit.NANOSECONDS);
    }

    SimulatedWork work() {
        return work;
    }

    /** Fails if the heartbeats have stopped. */
    void check() throws ExecutionException, InterruptedException {
        if (heartbeats.isDone()) {
            heartbeats.get();
        }
    }

    @Override
    public void close() {
        pulse.shutdown();
    }

    static Heartbeat heartbeatOf(String node) {
        return Heartbeat.newBuilder()
                .setWorkerId(node)
                .setLabels(LABELS)
                .setTypes(List.of("process"))
                .setCapacity(new Resources(16_000L, 64L << 30))
                .build();
    }

    private void beat(String node) {
        bus.send(
                Topics.HEARTBEATS,
                node,
                new NodeSignal(SignalKind.HEARTBEAT, node, heartbeatOf(node), null, false, null, false));
    }
}
