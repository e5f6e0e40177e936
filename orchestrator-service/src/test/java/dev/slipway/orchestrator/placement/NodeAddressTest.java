package dev.slipway.orchestrator.placement;

import static dev.slipway.orchestrator.simulation.NodeLocations.behindNat;
import static dev.slipway.orchestrator.simulation.NodeLocations.loopback;
import static dev.slipway.orchestrator.simulation.NodeLocations.reachable;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.wire.AvroBytes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeAddressTest {

    static {
        AvroBytes.trustGeneratedClasses();
    }

    @Test
    void aLoopbackOrWildcardHostIsOfUseOnlyOnItsMachine() {
        for (String host : List.of(
                "127.0.0.1",
                "127.1.2.3",
                "localhost",
                "LocalHost.",
                "db.localhost",
                "0.0.0.0",
                "::",
                "[::]",
                "::1",
                "[::1]",
                "[0:0:0:0:0:0:0:1]",
                "[::ffff:127.0.0.1]")) {
            NodeAddress address = NodeAddress.ofInstance(node(reachable("one")), Map.of("http", host + ":80"));

            assertThat(address.isUsableFrom(node(loopback("one")))).as(host).isTrue();
            assertThat(address.isUsableFrom(node(loopback("two")))).as(host).isFalse();
        }
    }

    @Test
    void hostsThatOnlyLookLikeThatAreOfUseEverywhere() {
        for (String host : List.of("10.127.0.1", "127.example", "localhost.example", "[fd00::1]", "[::10]", "[1::]")) {
            NodeAddress address = NodeAddress.ofInstance(node(loopback("one")), Map.of("http", host + ":80"));

            assertThat(address.isUsableFrom(node(behindNat("10.0.0.2", "shop"))))
                    .as(host)
                    .isTrue();
        }
    }

    @Test
    void anAddressBehindNatIsOfUseAtItsSiteAndOnItsMachine() {
        Whereabouts where = behindNat("10.0.0.1", "shop");
        NodeAddress address = NodeAddress.of(node(where));

        assertThat(address.isUsableFrom(node(behindNat("10.0.0.2", "shop")))).isTrue();
        assertThat(address.isUsableFrom(node(loopback(where.getMachine())))).isTrue();
        assertThat(address.isUsableFrom(node(behindNat("10.0.0.2", "depot")))).isFalse();
        assertThat(address.isUsableFrom(node(reachable("cloud")))).isFalse();
    }

    @Test
    void aWorkerOfTheFirstReleaseIsTakenToReachAndBeReachedByAll() {
        assertThat(NodeAddress.of(node(loopback("one"))).isUsableFrom(node(null)))
                .isTrue();
        assertThat(new NodeAddress(node(null), "127.0.0.1").isUsableFrom(node(loopback("one"))))
                .isTrue();
    }

    private static Node node(Whereabouts where) {
        return AvroMapping.fromAvro(
                Node.class,
                NodeFacts.newBuilder()
                        .setStatus(NodeStatus.newBuilder().build())
                        .setWhereabouts(where)
                        .build());
    }
}
