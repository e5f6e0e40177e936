package dev.slipway.gateway.access;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * A token bucket for each key, kept as the time at which it will be full again. Beyond a fixed number of keys the one
 * that has been idle for longest is forgotten, which at worst refills its bucket early.
 */
final class Buckets {

    private final long nanosPerTake;
    private final long nanosToFill;
    private final int maxKeys;
    private final LongSupplier nanoTime;
    private final Map<String, Long> fullAt = new LinkedHashMap<>();

    Buckets(int perSecond, int burst, int maxKeys, LongSupplier nanoTime) {
        this.nanosPerTake = TimeUnit.SECONDS.toNanos(1) / perSecond;
        this.nanosToFill = nanosPerTake * burst;
        this.maxKeys = maxKeys;
        this.nanoTime = nanoTime;
    }

    /** False if the key's bucket is empty. A refusal takes nothing from it. */
    synchronized boolean take(String key) {
        long now = nanoTime.getAsLong();
        Long known = fullAt.remove(key);
        long owed = known == null ? 0 : Math.max(0, known - now);
        boolean granted = owed + nanosPerTake <= nanosToFill;
        fullAt.put(key, now + owed + (granted ? nanosPerTake : 0));
        if (fullAt.size() > maxKeys) {
            fullAt.remove(fullAt.keySet().iterator().next());
        }
        return granted;
    }
}
