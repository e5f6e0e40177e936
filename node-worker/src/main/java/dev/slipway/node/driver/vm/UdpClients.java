package dev.slipway.node.driver.vm;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The ports of the node's loopback that have lately called one of a guest's UDP ports, and so may get answers. Thread-safe. */
final class UdpClients {

    /** As long as libslirp itself remembers one. */
    private static final long MEMORY_NANOS = Duration.ofMinutes(4).toNanos();

    /** The copy of a call travels beside the call, and the answer may overtake it. */
    private static final long COPY_NANOS = Duration.ofMillis(200).toNanos();

    private final Map<Integer, Long> heardAt = new HashMap<>();

    synchronized void heard(int port) {
        heardAt.put(port, System.nanoTime());
        notifyAll();
    }

    synchronized boolean has(int port) throws InterruptedException {
        long deadline = System.nanoTime() + COPY_NANOS;
        while (!remembers(port) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return remembers(port);
    }

    private boolean remembers(int port) {
        Long time = heardAt.get(port);
        return time != null && System.nanoTime() - time < MEMORY_NANOS;
    }
}
