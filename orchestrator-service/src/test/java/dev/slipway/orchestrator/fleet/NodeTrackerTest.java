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
import dev.slipway.schemas.node.VolumeReport;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NodeTrackerTest {

    private final MemoryState state = new MemoryState();
    private final NodeTracker tracker = new NodeTracker(Duration.ofSeconds(30), Duration.ofMinutes(5));
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private final List<NodeStatus> published = new ArrayList<>();
    private NodeFacts facts;
    private int broadcasts;

    @BeforeEach
    void register() {
        pass(10);
        beat("first", 1);
    }

    @Test
    void aNodeIsLostAfterThirtySecondsOfSilenceAndTimedOutAfterFiveMinutes() {
        pass(30);
        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.ONLINE);
        pass(2);
        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.LOST);
        assertThat(facts.getTimedOut()).isFalse();
        pass(270);
        assertThat(facts.getTimedOut()).isTrue();

        beat("first", 1);
        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.ONLINE);
        assertThat(facts.getTimedOut()).isFalse();
    }

    @Test
    void aTypeIsRememberedWhileItsTrialFails() {
        Heartbeat.Builder beat = Heartbeat.newBuilder().setWorkerId("first").setIncarnation(1);
        signal(
                SignalKind.HEARTBEAT,
                beat.setTypes(List.of("container", "process")).build());

        signal(SignalKind.HEARTBEAT, beat.setTypes(List.of("process")).build());
        signal(SignalKind.HEARTBEAT, beat.setTypes(List.of("process", "vm")).build());
        assertThat(facts.getFormerTypes()).containsExactly("container");

        signal(
                SignalKind.HEARTBEAT,
                beat.setTypes(List.of("container", "process", "vm")).build());
        assertThat(facts.getFormerTypes()).isEmpty();
    }

    @Test
    void aSilentNodeIsLostBeforeItsLastSnapshotGoesStale() {
        Instant staleAt = facts.getStatus().getStaleAt();

        pass(32);

        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.LOST);
        assertThat(staleAt).isBetween(now, now.plusSeconds(15));
    }

    @Test
    void anHourWithoutKafkaOrTheOrchestratorLosesNoNode() {
        now = now.plus(Duration.ofHours(1));
        apply(Decided.of(tracker.tick(state, Duration.ofHours(1), now)));
        pass(10);

        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.ONLINE);
    }

    @Test
    void anUnchangedHeartbeatIsNotBroadcast() {
        pass(4);
        beat("first", 1);

        assertThat(broadcasts).isEqualTo(Topics.ENVIRONMENT_PARTITIONS);
    }

    @Test
    void anUnchangedStatusIsPublishedEveryTwentySeconds() {
        Instant first = now;
        for (int beat = 0; beat < 10; beat++) {
            pass(4);
            beat("first", 1);
        }

        assertThat(published)
                .extracting(NodeStatus::getLastSeenAt)
                .containsExactly(first, first.plusSeconds(20), first.plusSeconds(40));
    }

    @Test
    void theStatusOfARestartedWorkerOrOfANewLinkIsPublishedAtOnce() {
        pass(2);
        beat("first", 2);
        assertThat(latest().getLastSeenAt()).isEqualTo(now);

        pass(2);
        Heartbeat same =
                Heartbeat.newBuilder().setWorkerId("first").setIncarnation(2).build();
        apply(decide(new NodeSignal(SignalKind.HEARTBEAT, "edge", same, null, false, "gateway", true)));
        assertThat(latest().getLastSeenAt()).isEqualTo(now);
    }

    @Test
    void noStatusGoesStaleThoughTheLastHeartbeatWasNotPublished() {
        pass(18);
        beat("first", 1);
        Instant heard = now;

        while (latest().getState() != NodeState.LOST) {
            assertThat(latest().getStaleAt()).isAfter(now.plus(tracker.longestQuiet()));
            pass(2);
        }
        assertThat(latest().getLastSeenAt()).isEqualTo(heard);
    }

    @Test
    void aDrainOutlastsALoss() {
        signal(SignalKind.DRAIN, null);
        pass(60);
        beat("first", 2);
        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.DRAINING);

        signal(SignalKind.UNDRAIN, null);
        assertThat(facts.getStatus().getState()).isEqualTo(NodeState.ONLINE);
    }

    @Test
    void onlyALostNodeIsForgotten() {
        signal(SignalKind.FORGET, null);
        assertThat(facts).isNotNull();

        pass(60);
        signal(SignalKind.FORGET, null);
        assertThat(facts).isNull();
    }

    @Test
    void twoWorkersWithOneIdAreReportedAndARestartIsNot() {
        beat("first", 2);
        beat("second", 1);
        assertThat(facts.getStatus().getWarning()).isNull();

        beat("first", 2);
        assertThat(facts.getStatus().getWarning()).contains("Two workers");

        pass(30);
        beat("first", 2);
        assertThat(facts.getStatus().getWarning()).isNull();
    }

    @Test
    void whatANodeSaysOfItsVolumesIsPassedOnThoughNothingElseHasChanged() {
        List<VolumeReport> reports = List.of(new VolumeReport("shop", "db", 0, "data", false, 7L, 0L));
        Heartbeat beat =
                Heartbeat.newBuilder().setWorkerId("first").setIncarnation(1).build();
        signal(SignalKind.HEARTBEAT, beat);
        beat.setVolumes(reports);

        assertThat(changes(new NodeSignal(SignalKind.HEARTBEAT, "edge", beat, null, false, null, false)))
                .isNotEmpty()
                .allMatch(change -> change.getVolumes().equals(reports) && change.getFacts() != null);
    }

    @Test
    void volumesAreAbandonedOnlyOnRequestAndAlsoOnceTheirNodeIsForgotten() {
        var abandon = new NodeSignal(SignalKind.FORGET, "edge", null, null, true, null, false);
        assertThat(changes(abandon)).isEmpty();
        pass(60);

        assertThat(changes(new NodeSignal(SignalKind.FORGET, "edge", null, null, false, null, false)))
                .isNotEmpty()
                .noneMatch(FleetChange::getAbandon);
        assertThat(changes(abandon)).isNotEmpty().allMatch(FleetChange::getAbandon);
    }

    private List<FleetChange> changes(NodeSignal signal) {
        Decided decision = decide(signal);
        state.apply(decision.writes());
        return decision.outputs().stream()
                .filter(output -> output.topic() == Topics.FLEET_CHANGES)
                .map(output -> (FleetChange) output.value())
                .toList();
    }

    private NodeStatus latest() {
        return published.get(published.size() - 1);
    }

    private void pass(int seconds) {
        for (int i = 0; i < seconds; i += 2) {
            now = now.plus(tracker.tickInterval());
            apply(Decided.of(tracker.tick(state, tracker.tickInterval(), now)));
        }
    }

    private void beat(String worker, long incarnation) {
        signal(
                SignalKind.HEARTBEAT,
                Heartbeat.newBuilder()
                        .setWorkerId(worker)
                        .setIncarnation(incarnation)
                        .build());
    }

    private void signal(SignalKind kind, Heartbeat heartbeat) {
        apply(decide(new NodeSignal(kind, "edge", heartbeat, null, false, null, false)));
    }

    private void apply(Decided decision) {
        state.apply(decision.writes());
        decision.outputs().stream()
                .filter(output -> output.topic() == Topics.NODE_STATUS && output.value() != null)
                .forEach(output -> published.add((NodeStatus) output.value()));
        decision.outputs().stream()
                .filter(output -> output.topic() == Topics.FLEET_CHANGES)
                .forEach(output -> {
                    facts = ((FleetChange) output.value()).getFacts();
                    broadcasts++;
                });
    }

    private Decided decide(NodeSignal signal) {
        return Decided.of(tracker.decide(
                state, AvroMapping.fromAvro(dev.slipway.orchestrator.fleet.NodeSignal.class, signal), now));
    }
}
