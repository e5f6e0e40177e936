package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.store.StoredClock;
import dev.slipway.schemas.store.StoredGateways;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The gateways that could hear a linked node, and the clock by which such a node's silence is measured. That clock
 * follows observed time, but only when a gateway says that it is listening.
 */
final class ListeningGateways {

    /** How often a gateway says so. */
    static final Duration SIGNAL_INTERVAL = Duration.ofSeconds(2);

    static final int MAX_GATEWAYS = 100;

    private static final Duration SILENT_AFTER = SIGNAL_INTERVAL.multipliedBy(3);

    private final StoredClock clock;
    private final StoredGateways stored;

    ListeningGateways(Ledger ledger, StoredClock clock) {
        this.clock = clock;
        this.stored = ledger.edit(Tables.GATEWAYS.key())
                .orElseGet(() -> ledger.put(
                        Tables.GATEWAYS.key(), StoredGateways.newBuilder().build()));
    }

    /** The step is capped, since a gateway that has been silent for long is no longer listed. */
    void hear(String gateway) {
        Table.checkName(gateway);
        long now = clock.getObservedMillis();
        Map<String, Long> heardAt = new TreeMap<>(stored.getHeardAt());
        long latest = heardAt.isEmpty() ? now : Collections.max(heardAt.values());
        // To make room would have the gateways take turns appearing, and then no node would ever be lost.
        if (heardAt.size() >= MAX_GATEWAYS && !heardAt.containsKey(gateway)) {
            return;
        }
        clock.setListenedMillis(clock.getListenedMillis() + now - latest);
        heardAt.put(gateway, now);
        replace(heardAt);
    }

    /** Before a tick moves the clock, which it may do by more than the time between two signals. */
    void dropSilentOnes() {
        Map<String, Long> heardAt = new TreeMap<>(stored.getHeardAt());
        heardAt.values().removeIf(heard -> clock.getObservedMillis() - heard >= SILENT_AFTER.toMillis());
        replace(heardAt);
    }

    /** In listened time. Nodes may have to find another gateway whenever one comes or goes. */
    long changedAt() {
        return stored.getChangedAtListened();
    }

    /** Whether the same gateways, and at least one, have been listening since that observed time. */
    boolean areSteadySince(long observedMillis) {
        return !stored.getHeardAt().isEmpty() && stored.getChangedAt() <= observedMillis;
    }

    private void replace(Map<String, Long> heardAt) {
        if (!heardAt.keySet().equals(stored.getHeardAt().keySet())) {
            stored.setChangedAt(clock.getObservedMillis());
            stored.setChangedAtListened(clock.getListenedMillis());
        }
        stored.setHeardAt(heardAt);
    }
}
