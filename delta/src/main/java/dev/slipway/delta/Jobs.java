package dev.slipway.delta;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Long work that many may ask for, and ask after. A failure stands for a while, so that askers do not repeat it. Thread-safe. */
public final class Jobs<T> implements AutoCloseable {
    private static final int MOST = 256;
    private static final Duration FAILURE_STANDS = Duration.ofSeconds(20);

    /** Long enough for whoever has asked to ask again. */
    private static final Duration RESULT_STANDS = Duration.ofSeconds(5);

    private final Map<Object, CompletableFuture<T>> known = new HashMap<>();
    private final ThreadPoolExecutor threads;

    public Jobs(String name, int atOnce) {
        threads = new ThreadPoolExecutor(atOnce, atOnce, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), task -> {
            var thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
        threads.allowCoreThreadTimeOut(true);
    }

    /** Begins it, unless one with this key is under way. The result is the caller's own to complete or to give up. */
    public synchronized CompletableFuture<T> ask(Object key, Callable<T> work) {
        if (!known.containsKey(key) && (known.size() >= MOST || threads.isShutdown())) {
            return CompletableFuture.failedFuture(new DeltaException("that too many are being made"));
        }
        return known.computeIfAbsent(key, unknown -> begin(key, work)).copy();
    }

    @Override
    public synchronized void close() {
        threads.shutdownNow();
    }

    private CompletableFuture<T> begin(Object key, Callable<T> work) {
        var result = new CompletableFuture<T>();
        threads.execute(() -> {
            try {
                result.complete(work.call());
            } catch (Exception | LinkageError e) {
                result.completeExceptionally(e);
            }
            Duration stands = result.isCompletedExceptionally() ? FAILURE_STANDS : RESULT_STANDS;
            CompletableFuture.delayedExecutor(stands.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(() -> forget(key));
        });
        return result;
    }

    private synchronized void forget(Object key) {
        known.remove(key);
    }
}
