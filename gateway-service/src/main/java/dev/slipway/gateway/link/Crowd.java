package dev.slipway.gateway.link;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * Tells when nodes come in faster than a gateway can be relied on to hear them all, as after an outage of their network. Only nodes
 * that have proved their keys count, and each once, so neither a stranger nor one node can make a crowd. Thread-safe.
 */
final class Crowd {

    static final int NODES = 100;
    static final Duration WITHIN = Duration.ofSeconds(10);

    private final LongSupplier nanoTime;
    private final Map<String, Long> arrivals = new ConcurrentHashMap<>();

    Crowd(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    void add(String node) {
        arrivals.put(node, nanoTime.getAsLong());
    }

    boolean isArriving() {
        long now = nanoTime.getAsLong();
        arrivals.values().removeIf(arrived -> now - arrived > WITHIN.toNanos());
        return arrivals.size() >= NODES;
    }
}
