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
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Turns heartbeats and their absence into node states. A pure function.
 *
 * <p>Silence is measured in observed time, which passes only in ticks, while the orchestrator reads heartbeats. An outage of Kafka
 * or of the orchestrator is one long tick and counts as a short one, so it makes no node LOST. A linked node's silence counts
 * only while a gateway listens: see {@link ListeningGateways}.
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

    /** The shortest time between two ticks. */
    public Duration tickInterval() {
        return lostAfter.dividedBy(TICKS_UNTIL_LOST);
    }

    /** After so long without a signal, the caller sends a TICK. One node that is alive speaks more often. */
    public Duration longestQuiet() {
        return tickInterval().multipliedBy(3);
    }

    /** Lets time pass, ahead of a signal. */
    public Decision tick(Store store, Duration passed, Instant now) {
        var step = new Step(new UnitOfWork(store));
        step.tick(Collections.min(List.of(passed, longestQuiet().plus(tickInterval()))), now);
        return step.work.decision();
    }

    public Decision decide(Store store, NodeSignal signal, Instant now) {
        var step = new Step(new UnitOfWork(store));
        String id = signal.node();
        switch (signal.kind()) {
            case HEARTBEAT -> step.hear(signal, now);
            case LISTENING -> step.listen(requireNonNull(signal.gateway(), "a gateway has no name"));
            case TICK -> {}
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

        void hear(NodeSignal signal, Instant now) {
            String id = signal.node();
            Heartbeat beat = requireNonNull(signal.heartbeat(), "a heartbeat is missing");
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
                    new Freshness(now, now.plus(lostAfter).plus(timeToNotice())));
            var facts = new Node(
                    status,
                    false,
                    beat.peerUrl(),
                    beat.cached(),
                    beat.whereabouts(),
                    beat.secretFiles(),
                    false,
                    before.map(old -> old.facts().typesLostTo(beat.types())).orElse(List.of()));
            var node = new TrackedNode(
                    facts,
                    draining,
                    clock.observedMillis(),
                    signal.gateway() != null ? clock.listenedMillis() : null,
                    workers,
                    before.map(TrackedNode::publishedAt).orElse(Instant.EPOCH));
            boolean same = before.map(TrackedNode::facts)
                    .filter(old -> old.withStatus(old.status().withFreshness(status.freshness()))
                            .equals(facts))
                    .isPresent();
            boolean awaited = signal.awaited()
                    || before.filter(old -> old.workers().equals(workers)).isEmpty();
            if (!same || !beat.volumes().isEmpty()) {
                announce(node, beat.volumes());
            } else if (awaited || isOlder(node, lostAfter.multipliedBy(2).dividedBy(3), now)) {
                publish(node);
            } else {
                work.put(TrackedNode.TABLE.key(id), node);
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

        void tick(Duration passed, Instant now) {
            work.put(ListeningGateways.TABLE.key(), gateways().withoutSilentOnes(clock()));
            ObservedClock clock = clock().plus(passed);
            work.put(ObservedClock.TABLE.key(), clock);
            for (TrackedNode node : work.all(TrackedNode.TABLE.key())) {
                if (!node.lastSeenAt().equals(node.publishedAt()) && isOlder(node, lostAfter, now)) {
                    publish(node);
                }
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
                announce(node.withFacts(node.facts().withUnheard(true)), List.of());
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
                announce(
                        node.withFacts(inState(node, NodeState.LOST)
                                .withTimedOut(timedOut)
                                .withUnheard(false)),
                        List.of());
            }
        }

        void drain(String id, boolean draining) {
            work.get(TrackedNode.TABLE.key(id))
                    .map(node -> node.withDraining(draining))
                    .ifPresent(node -> {
                        if (node.isLost()) {
                            work.put(TrackedNode.TABLE.key(id), node);
                        } else {
                            announce(node.withFacts(inState(node, liveState(draining))), List.of());
                        }
                    });
        }

        /** The volumes of a node that was forgotten without them can still be abandoned. */
        void forget(String id, boolean abandon) {
            Table.checkName(id);
            if (work.get(TrackedNode.TABLE.key(id)).map(TrackedNode::isLost).orElse(abandon)) {
                work.delete(TrackedNode.TABLE.key(id));
                work.send(Message.Kind.FLEET_CHANGE, id, "", new FleetChange(id, null, abandon, List.of()));
                work.send(Message.Kind.NODE_STATUS, id, "", null);
            }
        }

        private void announce(TrackedNode node, List<VolumeReport> volumes) {
            String id = node.facts().id();
            work.send(Message.Kind.FLEET_CHANGE, id, "", new FleetChange(id, node.facts(), false, volumes));
            publish(node);
        }

        private void publish(TrackedNode node) {
            String id = node.facts().id();
            work.put(TrackedNode.TABLE.key(id), node.published());
            work.send(Message.Kind.NODE_STATUS, id, "", node.facts().status());
        }

        private ObservedClock clock() {
            return work.get(ObservedClock.TABLE.key()).orElse(ObservedClock.START);
        }

        private ListeningGateways gateways() {
            return work.get(ListeningGateways.TABLE.key()).orElse(ListeningGateways.NONE);
        }
    }

    private Duration timeToNotice() {
        return Collections.max(List.of(TIME_TO_NOTICE, lostAfter.dividedBy(2)));
    }

    /** Of its published status. After a step of the wall clock, that may be ahead as well. */
    private static boolean isOlder(TrackedNode node, Duration age, Instant now) {
        return Duration.between(node.publishedAt(), now).abs().compareTo(age) >= 0;
    }

    private static Node inState(TrackedNode node, NodeState state) {
        return node.facts().withStatus(node.facts().status().withState(state));
    }

    private static NodeState liveState(boolean draining) {
        return draining ? NodeState.DRAINING : NodeState.ONLINE;
    }
}
