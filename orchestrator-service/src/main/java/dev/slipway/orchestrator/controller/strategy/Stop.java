package dev.slipway.orchestrator.controller.strategy;

import dev.slipway.orchestrator.reconcile.Restraint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A point at which one workload's update waits to be judged.
 *
 * @param bake zero for none
 * @param admits of the replicas that can go, those that are replaced by then. Any that have begun come first
 */
public record Stop(
        String description,
        boolean approve,
        Duration bake,
        Restraint.Trial trial,
        UnaryOperator<List<Replica>> admits) {
    /** @param labels those of the node that it is on */
    public record Replica(int number, Map<String, String> labels) {}
}
