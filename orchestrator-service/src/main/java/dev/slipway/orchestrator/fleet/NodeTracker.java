package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Output;
import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.status.Capacity;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.store.StoredClock;
import dev.slipway.schemas.store.StoredNode;
import dev.slipway.schemas.topic.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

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

    public Decision decide(StoredState state, NodeSignal signal, Instant now) {
        var step = new Step(new Ledger(state));
        String id = signal.getNode();
        switch (signal.getKind()) {
            case HEARTBEAT ->
                step.hear(
                        id,
                        Objects.requireNonNull(signal.getHeartbeat(), "a heartbeat is missing"),
                        signal.getGateway() != null,
                        now);
            case LISTENING -> step.listen(Objects.requireNonNull(signal.getGateway(), "a gateway has no name"));
            case TICK -> step.tick(Objects.requireNonNull(signal.getSentAt(), "a tick has no time"));
            case DRAIN -> step.drain(id, true);
            case UNDRAIN -> step.drain(id, false);
            case FORGET -> step.forget(id, signal.getAbandon());
            case UNKNOWN -> throw new IllegalArgumentException("this release does not know that kind of signal");
        }
        return new Decision(step.ledger.writes(), step.outputs);
    }

    private final class Step {
        private final Ledger ledger;
        private final StoredClock clock;
        private final List<Output> outputs = new ArrayList<>();

        Step(Ledger ledger) {
            this.ledger = ledger;
            this.clock = ledger.edit(Tables.CLOCK.key())
                    .orElseGet(() -> ledger.put(
                            Tables.CLOCK.key(), StoredClock.newBuilder().build()));
        }

        void hear(String id, Heartbeat beat, boolean linked, Instant now) {
            Table.checkName(id);
            StoredNode node = ledger.edit(Tables.NODES.key(id)).orElseGet(() -> register(id));
            String worker = beat.getWorkerId() + "/" + beat.getIncarnation();
            if (!worker.equals(node.getWorker())) {
                // A restart moves on to a new worker. Only two at once go back to the one before.
                if (worker.equals(node.getPreviousWorker())) {
                    node.setTwinUntil(clock.getObservedMillis() + lostAfter.toMillis());
                }
                node.setPreviousWorker(node.getWorker());
                node.setWorker(worker);
            }
            node.setHeardAt(clock.getObservedMillis());
            node.setHeardAtListened(linked ? clock.getListenedMillis() : null);
            Whereabouts whereabouts = beat.getWhereabouts();
            var status = new NodeStatus(
                    id,
                    liveState(node),
                    beat.getLabels(),
                    beat.getTypes(),
                    capacity(beat.getCapacity()),
                    capacity(beat.getAllocated()),
                    node.getFacts().getStatus().getLastSeenAt(),
                    beat.getUnavailableTypes(),
                    clock.getObservedMillis() < node.getTwinUntil() ? TWINS : null,
                    node.getFacts().getStatus().getStaleAt(),
                    whereabouts == null ? null : whereabouts.getHost());
            var facts = new NodeFacts(
                    status, false, beat.getPeerUrl(), beat.getCached(), whereabouts, beat.getSecretFiles(), false);
            boolean changed = !facts.equals(node.getFacts());
            status.setLastSeenAt(now);
            status.setStaleAt(now.plus(lostAfter).plus(TIME_TO_NOTICE));
            node.setFacts(facts);
            if (changed || !beat.getVolumes().isEmpty()) {
                announce(new FleetChange(id, facts, false, beat.getVolumes(), null));
            } else {
                outputs.add(Output.of(Topics.NODE_STATUS, id, status));
            }
        }

        void listen(String gateway) {
            new ListeningGateways(ledger, clock).hear(gateway);
        }

        void tick(Instant sentAt) {
            var gateways = new ListeningGateways(ledger, clock);
            gateways.dropSilentOnes();
            long interval = tickInterval().toMillis();
            long gap = Duration.between(clock.getLastTickAt(), sentAt).toMillis();
            clock.setObservedMillis(clock.getObservedMillis() + Math.max(0, Math.min(gap, 2 * interval)));
            clock.setLastTickAt(sentAt);
            for (StoredNode node : ledger.readAll(Tables.NODES.key())) {
                // The last heartbeat came at some point in the interval after the time that it was noted with.
                long silence = clock.getObservedMillis() - node.getHeardAt() - interval;
                if (silence >= lostAfter.toMillis()) {
                    judge(node, silence, gateways);
                }
            }
        }

        /** For a node that has been silent for long enough to be lost, if it could have been heard. */
        private void judge(StoredNode node, long silence, ListeningGateways gateways) {
            Long heardAt = node.getHeardAtListened();
            if (heardAt == null) {
                declareLost(node, silence);
            } else if (isLost(node) || listenedSince(Math.max(heardAt, gateways.changedAt())) >= lostAfter.toMillis()) {
                declareLost(node, listenedSince(heardAt));
            } else if (!node.getFacts().getUnheard() && !gateways.areSteadySince(node.getHeardAt())) {
                node.getFacts().setUnheard(true);
                save(node);
            }
        }

        /** Less the step by which that clock may have been behind then. */
        private long listenedSince(long listenedMillis) {
            long step = Math.max(tickInterval().toMillis(), ListeningGateways.SIGNAL_INTERVAL.toMillis());
            return clock.getListenedMillis() - listenedMillis - step;
        }

        private void declareLost(StoredNode node, long silence) {
            NodeFacts facts = node.getFacts();
            boolean timedOut = silence >= nodeTimeout.toMillis();
            if (!isLost(node) || timedOut != facts.getTimedOut()) {
                facts.getStatus().setState(NodeState.LOST);
                facts.setTimedOut(timedOut);
                facts.setUnheard(false);
                save(node);
            }
        }

        private void save(StoredNode node) {
            String id = node.getFacts().getStatus().getId();
            ledger.put(Tables.NODES.key(id), node);
            announce(id, node.getFacts());
        }

        void drain(String id, boolean draining) {
            ledger.edit(Tables.NODES.key(id)).ifPresent(node -> {
                node.setDraining(draining);
                if (!isLost(node)) {
                    node.getFacts().getStatus().setState(liveState(node));
                    announce(id, node.getFacts());
                }
            });
        }

        /** The volumes of a node that was forgotten without them can still be abandoned. */
        void forget(String id, boolean abandon) {
            Table.checkName(id);
            if (ledger.read(Tables.NODES.key(id)).map(NodeTracker::isLost).orElse(abandon)) {
                ledger.delete(Tables.NODES.key(id));
                announce(new FleetChange(id, null, abandon, List.of(), null));
            }
        }

        private StoredNode register(String id) {
            NodeFacts unknown = NodeFacts.newBuilder()
                    .setStatus(NodeStatus.newBuilder().build())
                    .build();
            return ledger.put(
                    Tables.NODES.key(id),
                    StoredNode.newBuilder().setFacts(unknown).build());
        }

        private void announce(String id, NodeFacts facts) {
            announce(new FleetChange(id, facts, false, List.of(), null));
        }

        private void announce(FleetChange change) {
            String id = change.getNode();
            NodeFacts facts = change.getFacts();
            for (int partition = 0; partition < Topics.FLEET_CHANGES.partitions(); partition++) {
                outputs.add(new Output(Topics.FLEET_CHANGES, partition, id, change));
            }
            outputs.add(Output.of(Topics.NODE_STATUS, id, facts == null ? null : facts.getStatus()));
        }
    }

    private static boolean isLost(StoredNode node) {
        return node.getFacts().getStatus().getState() == NodeState.LOST;
    }

    private static NodeState liveState(StoredNode node) {
        return node.getDraining() ? NodeState.DRAINING : NodeState.ONLINE;
    }

    private static Capacity capacity(Resources resources) {
        return new Capacity(resources.getCpuMillis() / 1000.0, resources.getMemoryBytes());
    }
}
