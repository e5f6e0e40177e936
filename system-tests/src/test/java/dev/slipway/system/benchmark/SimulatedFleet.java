package dev.slipway.system.benchmark;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.plan.Orders;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.system.harness.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Nodes that run nothing. On the real topics they send the heartbeats and the stage events that a worker sends for a
 * process without an artifact, at once. They share one connection to Kafka, and send no logs.
 */
final class SimulatedFleet implements AutoCloseable {

    private static final Map<String, String> LABELS = Map.of("kind", "simulated");
    private static final String ENDLESS = "endless";
    private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(5);

    static final Workload SERVICE = SlipwayContender.SLEEP.with("nodeLabels", LABELS);

    /** It never gets beyond STARTING, so its deployment stays open. */
    static final Workload ENDLESS_SERVICE = new Workload(ENDLESS, SERVICE.fields());

    private final Bus bus;
    private final ScheduledExecutorService pulse = Executors.newSingleThreadScheduledExecutor();

    private final Future<?> heartbeats;

    // Guarded by this. The last event of each generation, by its assignment's key and its number.
    private final Map<String, Map<Long, StageEvent>> instances = new HashMap<>();
    private final Map<String, Orders> orders = new HashMap<>();
    private final List<StageEvent> endless = new ArrayList<>();
    private long sequence;

    SimulatedFleet(Bus bus, int nodes) {
        this.bus = bus;
        bus.follow(Topics.ASSIGNMENTS, this::assigned);
        var beats = new AtomicInteger();
        heartbeats = pulse.scheduleAtFixedRate(
                () -> beat("simulated-" + beats.getAndIncrement() % nodes),
                0,
                HEARTBEAT_INTERVAL.toNanos() / nodes,
                TimeUnit.NANOSECONDS);
    }

    /** How many instances of {@link #ENDLESS_SERVICE} have been assigned. */
    synchronized int endlessInstances() {
        return endless.size();
    }

    /** Has one of those report a stage with this message. */
    synchronized void say(int instance, String message) {
        report(endless.get(instance), Stage.STARTING, message);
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

    private void beat(String node) {
        Heartbeat beat = Heartbeat.newBuilder()
                .setWorkerId(node)
                .setLabels(LABELS)
                .setTypes(List.of("process"))
                .setCapacity(new Resources(16_000L, 64L << 30))
                .build();
        bus.send(Topics.HEARTBEATS, node, new NodeSignal(SignalKind.HEARTBEAT, node, beat, false, false, null));
    }

    private synchronized void assigned(String key, @Nullable Assignment assignment) {
        Map<Long, StageEvent> known = instances.remove(key);
        if (assignment == null) {
            orders.remove(key);
            return;
        }
        Orders given = Orders.of(assignment);
        if (given.equals(orders.put(key, given)) && known != null) {
            known.values().forEach(state -> send(state, StageEventKind.UPDATE));
        }
        Map<Long, StageEvent> before = known == null ? Map.of() : known;
        Map<Long, StageEvent> after = new HashMap<>();
        for (Retirement retirement : assignment.getRetirements()) {
            long number = retirement.getNumber();
            StageEvent state = before.containsKey(number) ? before.get(number) : blank(assignment, number);
            state.setDeploymentId(retirement.getDeploymentId());
            after.put(number, state);
            stop(state);
        }
        for (Generation generation : assignment.getGenerations()) {
            long number = generation.getNumber();
            StageEvent state = before.containsKey(number) ? before.get(number) : blank(assignment, number);
            state.setDeploymentId(generation.getDeploymentId());
            after.put(number, state);
            advance(state, generation.getIntent());
        }
        instances.put(key, after);
    }

    private void advance(StageEvent state, Intent intent) {
        Stage stage = state.getStage();
        if (stage == Stage.UNKNOWN && intent == Intent.PREPARE) {
            report(state, Stage.WAITING, "Prepared, and waiting for its turn");
        } else if ((stage == Stage.UNKNOWN || stage == Stage.WAITING) && intent == Intent.RUN) {
            report(state, Stage.STARTING, "Starting the process");
            if (state.getWorkload().equals(ENDLESS)) {
                endless.add(state);
            } else {
                state.setEstablished(true);
                report(state, Stage.RUNNING, "Running");
            }
        }
    }

    private void stop(StageEvent state) {
        if (state.getStage() != Stage.STOPPED) {
            report(state, Stage.STOPPING, "Stopping");
            report(state, Stage.STOPPED, "Stopped");
        }
    }

    private void report(StageEvent state, Stage stage, String message) {
        state.setStage(stage);
        state.setMessage(message);
        state.setHealthy(stage == Stage.RUNNING);
        send(state, StageEventKind.STAGE);
    }

    private void send(StageEvent state, StageEventKind kind) {
        state.setKind(kind);
        state.setSequence(++sequence);
        state.setTime(Instant.now());
        bus.send(Topics.STAGE_EVENTS, state.getEnvironment(), state);
    }

    private static StageEvent blank(Assignment assignment, long generation) {
        return StageEvent.newBuilder()
                .setNode(assignment.getNode())
                .setEnvironment(assignment.getEnvironment())
                .setWorkload(assignment.getWorkload())
                .setReplica(assignment.getReplica())
                .setGeneration(generation)
                .build();
    }
}
