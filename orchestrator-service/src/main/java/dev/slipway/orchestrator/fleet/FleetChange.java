package dev.slipway.orchestrator.fleet;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param facts null when the node is forgotten
 * @param abandon whether the volumes of a forgotten node are given up
 */
public record FleetChange(String node, @Nullable Node facts, boolean abandon, List<VolumeReport> volumes) {

    static FleetChange of(Node node) {
        return new FleetChange(node.id(), node, false, List.of());
    }
}
