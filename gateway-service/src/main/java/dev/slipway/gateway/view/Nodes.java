package dev.slipway.gateway.view;

import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import java.time.Clock;
import java.util.Collection;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Reads nodes from the copy. */
@Component
public final class Nodes {

    private final ViewCopy copy;
    private final Clock clock;

    Nodes(ViewCopy copy, Clock clock) {
        this.copy = copy;
        this.clock = clock;
    }

    /** The state to show: UNKNOWN if the orchestrator should long since have said more. */
    public NodeState stateOf(NodeStatus node) {
        boolean stale = node.getState() != NodeState.LOST && clock.instant().isAfter(node.getStaleAt());
        return stale ? NodeState.UNKNOWN : node.getState();
    }

    public Optional<NodeStatus> find(String id) {
        return copy.store().get(Tables.NODES, id);
    }

    /** A live view, sorted by ID, of records that must not be changed. It is empty until Kafka has been reached. */
    public Collection<NodeStatus> all() {
        return copy.nodes();
    }

    public Page<NodeStatus> page(Paging paging) {
        return copy.page(Tables.NODES, paging, id -> true);
    }
}
