package dev.slipway.orchestrator.controller.strategy;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.orchestrator.plan.Update;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.Restraint;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A few new instances run beside the old ones, with a share of the traffic that may grow in steps. */
public final class Canary {
    private Canary() {}

    public static List<Stop> stopsOf(Workload workload) {
        Update.Canary canary = workload.update().canary();
        if (canary == null) {
            return List.of();
        }
        return canary.traffic().isEmpty()
                ? List.of(stop(canary, null))
                : canary.traffic().stream()
                        .map(percent -> stop(canary, percent))
                        .toList();
    }

    /** A preview has no requests to be judged by. */
    private static Stop stop(Update.Canary canary, @Nullable Integer percent) {
        boolean preview = Objects.equals(percent, 0);
        return new Stop(
                preview
                        ? "a preview without traffic"
                        : percent == null ? "a canary" : "a canary with " + percent + "% of the traffic",
                canary.approve() || preview,
                preview ? Duration.ZERO : canary.bake(),
                new Restraint.Trial(true, percent),
                replicas -> replicas.stream()
                        .limit(requireNonNullElse(canary.replicas(), replicas.size()))
                        .toList());
    }
}
