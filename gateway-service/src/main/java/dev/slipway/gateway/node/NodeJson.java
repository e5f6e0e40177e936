package dev.slipway.gateway.node;

import dev.slipway.schemas.access.Token;
import dev.slipway.schemas.status.Capacity;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

@Schema(name = "Node")
record NodeJson(
        String id,
        NodeState state,
        Map<String, String> labels,
        List<String> types,
        CapacityJson capacity,
        CapacityJson allocated,
        Instant lastSeenAt,
        Instant staleAt,
        Map<String, String> unavailableTypes,
        @Nullable String warning,
        @Nullable String address,
        @Nullable Credential credential) {

    /** Of a linked node. */
    enum Credential {
        VALID,
        REVOKED
    }

    /** In cores and bytes. */
    @Schema(name = "Capacity")
    record CapacityJson(double cpu, long memory) {

        static CapacityJson of(Capacity capacity) {
            return new CapacityJson(capacity.getCpu(), capacity.getMemory());
        }
    }

    static NodeJson of(NodeStatus node, NodeState state, Optional<Token> key) {
        return new NodeJson(
                node.getId(),
                state,
                new TreeMap<>(node.getLabels()),
                node.getTypes(),
                CapacityJson.of(node.getCapacity()),
                CapacityJson.of(node.getAllocated()),
                node.getLastSeenAt(),
                node.getStaleAt(),
                new TreeMap<>(node.getUnavailableTypes()),
                node.getWarning(),
                node.getAddress(),
                key.map(known -> known.getRevokedAt() == null ? Credential.VALID : Credential.REVOKED)
                        .orElse(null));
    }
}
