package dev.slipway.gateway.view;

import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.status.NodeStatus;
import java.util.Collection;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Reads nodes from the copy. */
@Component
public final class Nodes {

    private final ViewCopy copy;

    Nodes(ViewCopy copy) {
        this.copy = copy;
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
