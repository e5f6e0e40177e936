package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.NodeState;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Counts what the copy holds, for the metrics and to tell that no orchestrator reads. */
@Component
public final class Census {

    private final ViewCopy copy;
    private final Store store;
    private final Nodes nodes;

    Census(ViewCopy copy, Nodes nodes) {
        this.nodes = nodes;
        this.copy = copy;
        this.store = copy.store();
    }

    /** Until then, the counts would describe some moment in the past. */
    public boolean isMeaningful() {
        return copy.hasCaughtUp();
    }

    /** QUEUED includes those that the orchestrator has not reached. */
    public int deployments(DeploymentState state) {
        return store.all(Tables.listing(null, state), Store.Row::key).size();
    }

    /** When the oldest request that the orchestrator has not reached was accepted. */
    public Optional<Instant> oldestUnreached() {
        return store.all(Tables.PENDING, row -> row.value().getCreatedAt()).stream()
                .min(Comparator.naturalOrder());
    }

    /** One entry for each node. */
    public List<NodeState> nodeStates() {
        return nodes.all().stream().map(nodes::stateOf).toList();
    }

    public Map<String, Health> healthByEnvironment() {
        return store
                .all(
                        Tables.ENVIRONMENTS,
                        row -> Map.entry(row.key(), row.value().getStatus().getHealth()))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
