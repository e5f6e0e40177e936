package dev.slipway.gateway.view;

import dev.slipway.gateway.copy.Store;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.http.Paging;
import dev.slipway.schemas.status.NodeStatus;
import java.util.List;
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

    public List<NodeStatus> all() {
        return copy.store().all(Tables.NODES, Store.Row::value);
    }

    public Page<NodeStatus> page(Paging paging) {
        return copy.page(Tables.NODES, paging, id -> true);
    }
}
