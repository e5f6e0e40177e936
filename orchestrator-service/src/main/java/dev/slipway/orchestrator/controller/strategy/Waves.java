package dev.slipway.orchestrator.controller.strategy;

import dev.slipway.orchestrator.plan.Update;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.Restraint;
import java.util.List;
import java.util.stream.Collectors;

/** Replicas are replaced a group at a time, by the labels of their nodes or by shares. Within a wave the update rolls. */
public final class Waves {
    private static final Restraint.Trial IN_PLACE = new Restraint.Trial(false, null);

    private Waves() {}

    public static List<Stop> stopsOf(Workload workload) {
        return workload.update().waves().stream().map(Waves::stop).toList();
    }

    private static Stop stop(Update.Wave wave) {
        Integer percent = wave.percent();
        if (percent != null) {
            return new Stop(
                    "a wave up to " + percent + "% of the replicas",
                    wave.approve(),
                    wave.bake(),
                    IN_PLACE,
                    replicas -> replicas.subList(0, (replicas.size() * percent + 99) / 100));
        }
        String labels = wave.nodeLabels().entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue())
                .collect(Collectors.joining(", "));
        return new Stop(
                "a wave on the nodes with " + Wording.shorten(labels, 100),
                wave.approve(),
                wave.bake(),
                IN_PLACE,
                replicas -> replicas.stream()
                        .filter(replica -> replica.labels()
                                .entrySet()
                                .containsAll(wave.nodeLabels().entrySet()))
                        .toList());
    }
}
