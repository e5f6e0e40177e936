package dev.slipway.orchestrator.placement;

import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.plan.Workload;
import java.util.Locale;

/** Which nodes a workload's definition allows, whatever their state and their load. */
public final class Selector {

    private Selector() {}

    /** By {@code node} and {@code nodeLabels}. */
    public static boolean selects(Workload workload, NodeFacts node) {
        String pin = workload.getNode();
        return (pin == null || pin.equals(node.getStatus().getId()))
                && node.getStatus()
                        .getLabels()
                        .entrySet()
                        .containsAll(workload.getNodeLabels().entrySet());
    }

    public static boolean canRun(Workload workload, NodeFacts node) {
        return node.getStatus().getTypes().contains(workload.getType().name().toLowerCase(Locale.ROOT));
    }
}
