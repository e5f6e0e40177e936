package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Table;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The gateways that could hear a linked node. Such a node's silence is measured in listened time, which follows observed time
 * only when a gateway says that it is listening.
 *
 * @param heardAt from the name of each process to when it last said so, in observed time
 * @param changedAt when one last appeared or fell silent, whereupon nodes may have to find another
 */
public record ListeningGateways(Map<String, Long> heardAt, long changedAt, long changedAtListened) {

    /** A single record. Apart from the clock, since every heartbeat reads that. */
    public static final Table<ListeningGateways> TABLE = new Table<>("gateways", ListeningGateways.class);

    /** How often a gateway says so. */
    static final Duration SIGNAL_INTERVAL = Duration.ofSeconds(2);

    static final int MAX_GATEWAYS = 100;
    static final ListeningGateways NONE = new ListeningGateways(Map.of(), 0, 0);

    private static final Duration SILENT_AFTER = SIGNAL_INTERVAL.multipliedBy(3);

    /** To make room would have the gateways take turns appearing, and then no node would ever be lost. */
    boolean hasRoomFor(String gateway) {
        return heardAt.size() < MAX_GATEWAYS || heardAt.containsKey(gateway);
    }

    /** For a signal. The step is capped, since a gateway that has been silent for long is no longer listed. */
    ObservedClock advance(ObservedClock clock) {
        long latest = heardAt.isEmpty() ? clock.observedMillis() : Collections.max(heardAt.values());
        return clock.withListenedMillis(clock.listenedMillis() + clock.observedMillis() - latest);
    }

    ListeningGateways with(String gateway, ObservedClock clock) {
        Map<String, Long> heard = new TreeMap<>(heardAt);
        heard.put(gateway, clock.observedMillis());
        return replacedBy(heard, clock);
    }

    /** Before a tick moves the clock, which it may do by more than the time between two signals. */
    ListeningGateways withoutSilentOnes(ObservedClock clock) {
        Map<String, Long> heard = new TreeMap<>(heardAt);
        heard.values().removeIf(at -> clock.observedMillis() - at >= SILENT_AFTER.toMillis());
        return replacedBy(heard, clock);
    }

    /** Whether the same gateways, and at least one, have been listening since that observed time. */
    boolean areSteadySince(long observedMillis) {
        return !heardAt.isEmpty() && changedAt <= observedMillis;
    }

    private ListeningGateways replacedBy(Map<String, Long> heard, ObservedClock clock) {
        return heard.keySet().equals(heardAt.keySet())
                ? new ListeningGateways(heard, changedAt, changedAtListened)
                : new ListeningGateways(heard, clock.observedMillis(), clock.listenedMillis());
    }
}
