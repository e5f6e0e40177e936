package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.placement.Load;
import dev.slipway.orchestrator.placement.NodeAddress;
import dev.slipway.orchestrator.plan.Workload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes of the workloads that one links to or is linked from, as far as they are known when it is placed. */
final class LinkedNodes {

    private static final int MOST_COMPARED = 32;

    private final Workload workload;
    private final InstanceDiff diff;
    private final Load load;
    private final Fleet fleet;
    private @Nullable List<Node> nodes;

    LinkedNodes(Workload workload, InstanceDiff diff, Load load, Fleet fleet) {
        this.workload = workload;
        this.diff = diff;
        this.load = load;
        this.fleet = fleet;
    }

    /** Counts each direction in which an address would be of no use. */
    int cutOffFrom(Node node) {
        if (nodes == null) {
            nodes = diff.groups().stream()
                    .map(Group::workload)
                    .filter(other -> !other.name().equals(workload.name()))
                    .filter(other -> other.links().containsValue(workload.name())
                            || workload.links().containsValue(other.name()))
                    .flatMap(other -> fleet.all().stream()
                            .filter(its -> its.id().equals(other.node()) || load.replicas(its.id(), other.name()) > 0))
                    .limit(MOST_COMPARED)
                    .toList();
        }
        return nodes.stream()
                .mapToInt(other -> (NodeAddress.of(other).isUsableFrom(node) ? 0 : 1)
                        + (NodeAddress.of(node).isUsableFrom(other) ? 0 : 1))
                .sum();
    }
}
