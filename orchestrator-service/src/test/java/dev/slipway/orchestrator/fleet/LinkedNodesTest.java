package dev.slipway.orchestrator.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.Decided;
import dev.slipway.orchestrator.simulation.MemoryState;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LinkedNodesTest {

    private final MemoryState state = new MemoryState();
    private final Set<String> gateways = new TreeSet<>(Set.of("first"));
    private final List<NodeFacts> broadcasts = new ArrayList<>();
    private NodeTracker tracker = new NodeTracker(Duration.ofSeconds(30), Duration.ofMinutes(5));
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    @BeforeEach
    void link() {
        pass(10);
        beat("first");
    }

    @Test
    void whereItIsAndWhichFilesItHasArePassedOn() {
        assertThat(facts().getWhereabouts().getSite()).isEqualTo("203.0.113.9");
        assertThat(facts().getStatus().getAddress()).isEqualTo("192.168.1.5");
        assertThat(facts().getSecretFiles()).containsExactly("shop/key");
    }

    @Test
    void whileAGatewayListensItIsLostAndTimedOutLikeAnyOther() {
        pass(30);
        assertThat(broadcasts).hasSize(1);
        pass(4);
        assertThat(state()).isEqualTo(NodeState.LOST);
        assertThat(broadcasts).hasSize(2);
        pass(266);
        assertThat(facts().getTimedOut()).isFalse();
        pass(4);
        assertThat(facts().getTimedOut()).isTrue();
    }

    @Test
    void withoutAGatewayItIsOnlyUnheardUntilItsNextHeartbeat() {
        gateways.clear();
        pass(3600);
        assertThat(state()).isEqualTo(NodeState.ONLINE);
        assertThat(broadcasts).extracting(NodeFacts::getUnheard).containsExactly(false, true);

        gateways.add("second");
        pass(20);
        beat("second");
        assertThat(broadcasts).extracting(NodeFacts::getUnheard).containsExactly(false, true, false);
    }

    @Test
    void aGatewayThatAppearsGivesItTheWholeTimeAnew() {
        pass(28);
        gateways.clear();
        pass(60);
        gateways.add("second");

        pass(30);
        assertThat(state()).isEqualTo(NodeState.ONLINE);
        pass(6);
        assertThat(state()).isEqualTo(NodeState.LOST);
        assertThat(facts().getUnheard()).isFalse();
    }

    @Test
    void soDoesOneOfTwoThatFallsSilent() {
        gateways.add("second");
        pass(10);
        beat("first");
        pass(10);
        gateways.remove("first");

        pass(36);
        assertThat(state()).isEqualTo(NodeState.ONLINE);
        assertThat(facts().getUnheard()).isTrue();
        pass(6);
        assertThat(state()).isEqualTo(NodeState.LOST);
    }

    @Test
    void aLostNodeStaysLostAndTimesOutOnlyInListenedTime() {
        pass(100);
        gateways.clear();
        pass(3600);
        gateways.add("second");
        pass(190);
        assertThat(state()).isEqualTo(NodeState.LOST);
        assertThat(facts().getTimedOut()).isFalse();
        pass(20);
        assertThat(facts().getTimedOut()).isTrue();
    }

    @Test
    void aNodeThatSpeaksKafkaAgainNeedsNoGateway() {
        gateways.clear();
        beat(null);
        pass(32);
        assertThat(state()).isEqualTo(NodeState.LOST);
    }

    @Test
    void ticksThatAreFarApartMakeNoGatewaySilent() {
        tracker = new NodeTracker(Duration.ofMinutes(5), Duration.ofMinutes(10));
        pass(300);
        assertThat(broadcasts).hasSize(1);
        pass(60);
        assertThat(state()).isEqualTo(NodeState.LOST);
    }

    @Test
    void moreGatewaysThanAreStoredStillLetANodeBeLost() {
        IntStream.range(0, ListeningGateways.MAX_GATEWAYS).forEach(number -> gateways.add("gateway-" + number));
        pass(40);

        assertThat(state()).isEqualTo(NodeState.LOST);
        assertThat(state.get(ListeningGateways.TABLE.key()).orElseThrow().heardAt())
                .hasSize(ListeningGateways.MAX_GATEWAYS);
    }

    private NodeFacts facts() {
        return broadcasts.get(broadcasts.size() - 1);
    }

    private NodeState state() {
        return facts().getStatus().getState();
    }

    private void pass(int seconds) {
        for (int i = 0; i < seconds; i += 2) {
            gateways.forEach(gateway ->
                    signal(NodeSignal.newBuilder().setKind(SignalKind.LISTENING).setGateway(gateway)));
            now = now.plusSeconds(2);
            if (now.toEpochMilli() % tracker.tickInterval().toMillis() == 0) {
                apply(Decided.of(tracker.tick(state, tracker.tickInterval(), now)));
            }
        }
    }

    private void beat(String gateway) {
        Heartbeat beat = Heartbeat.newBuilder()
                .setWhereabouts(new Whereabouts("192.168.1.5", "machine", "203.0.113.9", true))
                .setSecretFiles(List.of("shop/key"))
                .build();
        signal(NodeSignal.newBuilder()
                .setKind(SignalKind.HEARTBEAT)
                .setNode("edge")
                .setHeartbeat(beat)
                .setGateway(gateway));
    }

    private void signal(NodeSignal.Builder signal) {
        apply(Decided.of(tracker.decide(
                state, AvroMapping.fromAvro(dev.slipway.orchestrator.fleet.NodeSignal.class, signal.build()), now)));
    }

    private void apply(Decided decision) {
        state.apply(decision.writes());
        decision.outputs().stream()
                .filter(output -> output.topic() == Topics.FLEET_CHANGES && output.partition() == 0)
                .forEach(output -> broadcasts.add(((FleetChange) output.value()).getFacts()));
    }
}
