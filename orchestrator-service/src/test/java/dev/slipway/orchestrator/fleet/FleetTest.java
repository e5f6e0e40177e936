package dev.slipway.orchestrator.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.MemoryState;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.status.NodeStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class FleetTest {

    private final Fleet fleet = Fleet.load(new MemoryState());

    @Test
    void aNodeHoldsAnArtifactUntilItEvictsItOrIsForgotten() {
        cache("b", "old", "new");
        cache("a", "old");
        assertThat(fleet.holdersOf("old")).containsExactly("a", "b");

        cache("b", "new");
        assertThat(fleet.holdersOf("old")).containsExactly("a");
        assertThat(fleet.holdersOf("new")).containsExactly("b");

        fleet.apply(new FleetChange("a", null, false, List.of()));
        assertThat(fleet.holdersOf("old")).isEmpty();
    }

    private void cache(String node, String... digests) {
        NodeStatus status = NodeStatus.newBuilder().setId(node).build();
        fleet.apply(FleetChange.of(AvroMapping.fromAvro(
                Node.class, new NodeFacts(status, false, null, List.of(digests), null, null, false, List.of()))));
    }
}
