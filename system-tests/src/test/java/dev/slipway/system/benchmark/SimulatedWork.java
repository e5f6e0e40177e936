package dev.slipway.system.benchmark;

import dev.slipway.schemas.node.Assignment;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.node.Retirement;
import dev.slipway.schemas.plan.Orders;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers assignments at once with the stage events that a worker sends for a process without an artifact, and runs nothing. */
final class SimulatedWork {

    /** A workload of this name never gets beyond STARTING, so its deployment stays open. */
    static final String ENDLESS = "endless";

    private final Consumer<StageEvent> events;

    // Guarded by this. The last event of each generation, by its assignment's key and its number.
    private final Map<String, Map<Long, StageEvent>> instances = new HashMap<>();
    private final Map<String, Orders> orders = new HashMap<>();
    private final List<StageEvent> endless = new ArrayList<>();
    private long sequence;

    /** @param events must have encoded an event when it returns */
    SimulatedWork(Consumer<StageEvent> events) {
        this.events = events;
    }

    synchronized int endlessInstances() {
        return endless.size();
    }

    /** Has one of those report a stage with this message. */
    synchronized void say(int instance, String message) {
        report(endless.get(instance), Stage.STARTING, message);
    }

    synchronized void assigned(String key, @Nullable Assignment assignment) {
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
        events.accept(state);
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
