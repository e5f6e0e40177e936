package dev.slipway.proxy.balance;

import io.vertx.core.Promise;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The requests that wait for an instance. Each holds memory, so they are bounded, and no route can take all the room. */
public final class WaitingRoom {
    private static final int MOST = 4096;
    private static final int MOST_FOR_A_ROUTE = MOST / 2;

    /** In the order of arrival, each with whether its caller has left. */
    private final Map<Pool, Map<Promise<Lease>, BooleanSupplier>> waiting = new HashMap<>();

    private int size;

    boolean admit(Pool pool, Promise<Lease> request, BooleanSupplier callerLeft) {
        if (isFullFor(pool)) {
            List.copyOf(waiting.keySet()).forEach(this::clearOut);
        }
        if (isFullFor(pool)) {
            return false;
        }
        waiting.computeIfAbsent(pool, none -> new LinkedHashMap<>()).put(request, callerLeft);
        size++;
        return true;
    }

    /** Those whose callers are still there. */
    List<Promise<Lease>> waitingFor(Pool pool) {
        clearOut(pool);
        return List.copyOf(queueOf(pool).keySet());
    }

    void leave(Pool pool, Promise<Lease> request) {
        waiting.computeIfPresent(pool, (same, queue) -> {
            size -= queue.remove(request) == null ? 0 : 1;
            return queue.isEmpty() ? null : queue;
        });
    }

    private void clearOut(Pool pool) {
        queueOf(pool).entrySet().stream()
                .filter(request -> request.getValue().getAsBoolean())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(request -> {
                    leave(pool, request);
                    request.tryFail("its caller has left");
                });
    }

    private boolean isFullFor(Pool pool) {
        return size >= MOST || queueOf(pool).size() >= MOST_FOR_A_ROUTE;
    }

    private Map<Promise<Lease>, BooleanSupplier> queueOf(Pool pool) {
        return waiting.getOrDefault(pool, Map.of());
    }
}
