package dev.slipway.orchestrator.fleet;

import static java.util.Objects.requireNonNull;

import dev.slipway.orchestrator.fleet.NodeSignal.Heartbeat;
import dev.slipway.orchestrator.fleet.NodeStatus.Capacity;
import dev.slipway.orchestrator.fleet.NodeStatus.Freshness;
import dev.slipway.orchestrator.fleet.TrackedNode.Workers;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.UnitOfWork;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Turns heartbeats and their absence into node states. A pure function.
 *
 * <p>Silence is measured in observed time, which passes only as the orchestrator's own ticks come back through the
 * heartbeats topic. An outage of Kafka or of the orchestrator is one long gap between two ticks and counts as a short
 * one, so it makes no node LOST. A linked node's silence counts only while a gateway listens: see {@link ListeningGateways}.
 */
public final class NodeTracker {

    private static final int TICKS_UNTIL_LOST = 15;

    /** For the tick that finds a node lost to come round, and for its verdict to be committed. */
    private static final Duration TIME_TO_NOTICE = Duration.ofSeconds(15);

    private static final String TWINS =
            "Two workers take turns sending heartbeats with this ID. Stop one of them, or give it an ID of its own.";

    private final Duration lostAfter;
    private final Duration nodeTimeout;

    public NodeTracker(Duration lostAfter, Duration nodeTimeout) {
        this.lostAfter = lostAfter;
        this.nodeTimeout = nodeTimeout;
    }

    /** How often the caller sends a TICK. */
    public Duration tickInterval() {
        return lostAfter.dividedBy(TICKS_UNTIL_LOST);
    }

    public Decision decide(Store store, NodeSignal signal, Instant now) {
        var step = new Step(new UnitOfWork(store));
        String id = signal.node();
        switch (signal.kind()) {
            case HEARTBEAT ->
                step.hear(
                        id,
                        requireNonNull(signal.heartbeat(), "a heartbeat is missing"),
                        signal.gateway() != null,
                        now);
            case LISTENING -> step.listen(requireNonNull(signal.gateway(), "a gateway has no name"));
            case TICK -> step.tick(requireNonNull(signal.sentAt(), "a tick has no time"));
            case DRAIN -> step.drain(id, true);
            case UNDRAIN -> step.drain(id, false);
            case FORGET -> step.forget(id, signal.abandon());
            case UNKNOWN -> throw new IllegalArgumentException("this release does not know that kind of signal");
        }
        return step.work.decision();
    }

    private final class Step {

        private final UnitOfWork work;

        Step(UnitOfWork work) {
            this.work = work;
        }

        void hear(String id, Heartbeat beat, boolean linked, Instant now) {
            Table.checkName(id);
            ObservedClock clock = clock();
            Optional<TrackedNode> before = work.get(TrackedNode.TABLE.key(id));
            boolean draining = before.map(TrackedNode::draining).orElse(false);
            Workers workers = before.map(TrackedNode::workers)
                    .orElse(Workers.NONE)
                    .heardFrom(
                            beat.workerId() + "/" + beat.incarnation(), clock.observedMillis() + lostAfter.toMillis());
            var status = new NodeStatus(
                    id,
                    liveState(draining),
                    beat.labels(),
                    beat.types(),
                    beat.unavailableTypes(),
                    Capacity.of(beat.capacity()),
                    Capacity.of(beat.allocated()),
                    clock.observedMillis() < workers.twinUntil() ? TWINS : null,
                    Optional.ofNullable(beat.whereabouts())
                            .map(Whereabouts::host)
                            .orElse(null),
                    new Freshness(now, now.plus(lostAfter).plus(TIME_TO_NOTICE)));
            var facts = new Node(
                    status,
                    false,
                    beat.peerUrl(),
                    beat.cached(),
                    beat.whereabouts(),
                    beat.secretFiles(),
                    false,
                    before.map(old -> old.facts().typesLostTo(beat.types())).orElse(List.of()));
            work.put(
                    TrackedNode.TABLE.key(id),
                    new TrackedNode(
                            facts, draining, clock.observedMillis(), linked ? clock.listenedMillis() : null, workers));
            boolean same = before.map(TrackedNode::facts)
                    .filter(old -> old.withStatus(old.status().withFreshness(status.freshness()))
                            .equals(facts))
                    .isPresent();
            if (same && beat.volumes().isEmpty()) {
                work.send(Message.Kind.NODE_STATUS, id, "", status);
            } else {
                announce(new FleetChange(id, facts, false, beat.volumes()));
            }
        }

        void listen(String gateway) {
            Table.checkName(gateway);
            ListeningGateways gateways = gateways();
            if (gateways.hasRoomFor(gateway)) {
                work.put(ObservedClock.TABLE.key(), gateways.advance(clock()));
                work.put(ListeningGateways.TABLE.key(), gateways.with(gateway, clock()));
            }
        }

        void tick(Instant sentAt) {
            work.put(ListeningGateways.TABLE.key(), gateways().withoutSilentOnes(clock()));
            ObservedClock clock = clock().tick(sentAt, tickInterval().multipliedBy(2));
            work.put(ObservedClock.TABLE.key(), clock);
            for (TrackedNode node : work.all(TrackedNode.TABLE.key())) {
                // The last heartbeat came at some point in the interval after the time that it was noted with.
                long silence =
                        clock.observedMillis() - node.heardAt() - tickInterval().toMillis();
                if (silence >= lostAfter.toMillis()) {
                    judge(node, silence);
                }
            }
        }

        /** For a node that has been silent for long enough to be lost, if it could have been heard. */
        private void judge(TrackedNode node, long silence) {
            Long heardAt = node.heardAtListened();
            if (heardAt == null) {
                declareLost(node, silence);
            } else if (node.isLost()
                    || listenedSince(Math.max(heardAt, gateways().changedAtListened())) >= lostAfter.toMillis()) {
                declareLost(node, listenedSince(heardAt));
            } else if (!node.facts().unheard() && !gateways().areSteadySince(node.heardAt())) {
                save(node.withFacts(node.facts().withUnheard(true)));
            }
        }

        /** Less the step by which that clock may have been behind then. */
        private long listenedSince(long listenedMillis) {
            long step = Math.max(tickInterval().toMillis(), ListeningGateways.SIGNAL_INTERVAL.toMillis());
            return clock().listenedMillis() - listenedMillis - step;
        }

        private void declareLost(TrackedNode node, long silence) {
            boolean timedOut = silence >= nodeTimeout.toMillis();
            if (!node.isLost() || timedOut != node.facts().timedOut()) {
                save(node.withFacts(
                        inState(node, NodeState.LOST).withTimedOut(timedOut).withUnheard(false)));
            }
        }

        void drain(String id, boolean draining) {
            work.get(TrackedNode.TABLE.key(id))
                    .map(node -> node.withDraining(draining))
                    .ifPresent(node -> {
                        if (node.isLost()) {
                            work.put(TrackedNode.TABLE.key(id), node);
                        } else {
                            save(node.withFacts(inState(node, liveState(draining))));
                        }
                    });
        }

        /** The volumes of a node that was forgotten without them can still be abandoned. */
        void forget(String id, boolean abandon) {
            Table.checkName(id);
            if (work.get(TrackedNode.TABLE.key(id)).map(TrackedNode::isLost).orElse(abandon)) {
                work.delete(TrackedNode.TABLE.key(id));
                announce(new FleetChange(id, null, abandon, List.of()));
            }
        }

        private void save(TrackedNode node) {
            work.put(TrackedNode.TABLE.key(node.facts().id()), node);
            announce(FleetChange.of(node.facts()));
        }

        private void announce(FleetChange change) {
            Node facts = change.facts();
            work.send(Message.Kind.FLEET_CHANGE, change.node(), "", change);
            work.send(Message.Kind.NODE_STATUS, change.node(), "", facts == null ? null : facts.status());
        }

        private ObservedClock clock() {
            return work.get(ObservedClock.TABLE.key()).orElse(ObservedClock.START);
        }

        private ListeningGateways gateways() {
            return work.get(ListeningGateways.TABLE.key()).orElse(ListeningGateways.NONE);
        }
    }

    private static Node inState(TrackedNode node, NodeState state) {
        return node.facts().withStatus(node.facts().status().withState(state));
    }

    private static NodeState liveState(boolean draining) {
        return draining ? NodeState.DRAINING : NodeState.ONLINE;
    }
}
