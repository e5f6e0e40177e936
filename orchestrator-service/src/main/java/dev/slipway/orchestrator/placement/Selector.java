package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.plan.Workload;
import java.util.Locale;

/** Which nodes a workload's definition allows, whatever their state and their load. */
public final class Selector {

    private Selector() {}

    /** By {@code node} and {@code nodeLabels}. */
    public static boolean selects(Workload workload, Node node) {
        String pin = workload.node();
        return (pin == null || pin.equals(node.id()))
                && node.labels().entrySet().containsAll(workload.nodeLabels().entrySet());
    }

    public static boolean canRun(Workload workload, Node node) {
        // A worker of 0.1.0, which does not say where it is, would run a job without its mounts.
        return node.types().contains(typeOf(workload))
                && (workload.job().mounts().isEmpty() || node.whereabouts() != null);
    }

    public static boolean couldRunBefore(Workload workload, Node node) {
        return node.formerTypes().contains(typeOf(workload));
    }

    private static String typeOf(Workload workload) {
        return workload.type().name().toLowerCase(Locale.ROOT);
    }
}
