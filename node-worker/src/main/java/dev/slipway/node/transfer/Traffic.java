package dev.slipway.node.transfer;

import dev.slipway.schemas.status.Saving;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Where this node's artifacts have come from since it started. Thread-safe. */
public final class Traffic {

    /** The ORIGIN is whatever a plan names: a hub, a mirror, a registry or the gateway. */
    public enum Source {
        CACHE,
        PEER,
        ORIGIN
    }

    private final Map<Source, Long> bytes = new ConcurrentHashMap<>();
    private final Map<Source, Long> fetches = new ConcurrentHashMap<>();

    private final AtomicLong savedBytes = new AtomicLong();
    private final AtomicLong deltas = new AtomicLong();
    private final AtomicLong failedDeltas = new AtomicLong();

    Traffic() {}

    /** By how much the deltas that were applied were smaller than their files. */
    public long savedBytes() {
        return savedBytes.get();
    }

    public long deltas() {
        return deltas.get();
    }

    /** Those that were offered, and after which the whole file had to be fetched. */
    public long failedDeltas() {
        return failedDeltas.get();
    }

    void saved(Saving saving) {
        deltas.incrementAndGet();
        savedBytes.addAndGet(saving.getWholeBytes() - saving.getBytes());
    }

    void deltaFailed() {
        failedDeltas.incrementAndGet();
    }

    /** Bytes received, also those that came twice or were thrown away. */
    public long bytes(Source source) {
        return bytes.getOrDefault(source, 0L);
    }

    /** Fetches that succeeded. */
    public long fetches(Source source) {
        return fetches.getOrDefault(source, 0L);
    }

    void served(Source source) {
        fetches.merge(source, 1L, Long::sum);
    }

    Counter newDownload() {
        return new Counter();
    }

    /** One download's share. */
    final class Counter {

        private long fromPeers;
        private long fromOrigins;

        synchronized void received(boolean fromPeer, long count) {
            bytes.merge(fromPeer ? Source.PEER : Source.ORIGIN, count, Long::sum);
            if (fromPeer) {
                fromPeers += count;
            } else {
                fromOrigins += count;
            }
        }

        /** The first asker's fetch counts for whoever sent most. The others cost no bytes, and so count as cache hits. */
        synchronized void served() {
            Source sender = fromPeers > fromOrigins ? Source.PEER : Source.ORIGIN;
            Traffic.this.served(fromPeers + fromOrigins == 0 ? Source.CACHE : sender);
            fromPeers = 0;
            fromOrigins = 0;
        }
    }
}
