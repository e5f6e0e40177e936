package dev.slipway.node.volume;

import dev.slipway.node.journal.GenerationId;

/** Names one volume of one instance. */
record VolumeId(String environment, String workload, int replica, String name) {

    static VolumeId of(GenerationId id, String name) {
        return new VolumeId(id.environment(), id.workload(), id.replica(), name);
    }
}
