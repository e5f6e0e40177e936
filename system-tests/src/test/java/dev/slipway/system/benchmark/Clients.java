package dev.slipway.system.benchmark;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Shares numbered jobs among threads. */
final class Clients {

    private Clients() {}

    /** Returns when all are done. The first that fails leaves the rest undone. */
    static void run(int clients, int jobs, IntConsumer job) {
        var next = new AtomicInteger();
        Callable<Void> client = () -> {
            try {
                for (int number = next.getAndIncrement(); number < jobs; number = next.getAndIncrement()) {
                    job.accept(number);
                }
                return null;
            } finally {
                next.set(jobs);
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try {
            for (Future<Void> done : threads.invokeAll(Collections.nCopies(clients, client))) {
                done.get();
            }
        } catch (ExecutionException e) {
            throw new AssertionError("A client failed", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } finally {
            threads.shutdownNow();
        }
    }
}
