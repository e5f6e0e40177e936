package dev.slipway.gateway.log;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.copy.Table;
import dev.slipway.schemas.node.LogBatch;

/** The key of a batch of lines among its environment's. It holds all that readers filter by, so they skip unread. */
record LogKey(long offset, String deploymentId, String workload, int replica) {

    static LogKey of(long offset, LogBatch batch) {
        return new LogKey(
                offset, requireNonNullElse(batch.getDeploymentId(), ""), batch.getWorkload(), batch.getReplica());
    }

    static LogKey parse(String key) {
        String[] parts = key.split("/", 4);
        return new LogKey(Long.parseLong(parts[0]), parts[2], parts[3], Integer.parseInt(parts[1]));
    }

    @Override
    public String toString() {
        return Table.ascending(offset) + "/" + replica + "/" + deploymentId + "/" + workload;
    }
}
