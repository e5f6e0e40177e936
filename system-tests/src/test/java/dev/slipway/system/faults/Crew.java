package dev.slipway.system.faults;

import dev.slipway.system.harness.Unchecked;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Threads that work side by side. The first to fail dismisses the others, and its failure is the crew's. */
final class Crew {

    interface Work {
        void run() throws InterruptedException;
    }

    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private volatile boolean dismissed;

    void add(Work work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException | RuntimeException | AssertionError e) {
                failure.compareAndSet(null, e);
                dismiss();
            }
        });
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    /** Repeats a step until the crew is dismissed. */
    void keep(Runnable step) {
        add(() -> {
            while (!dismissed) {
                step.run();
            }
        });
    }

    /** Each finishes what it has begun. */
    void dismiss() {
        dismissed = true;
    }

    boolean isDismissed() {
        return dismissed;
    }

    void await() {
        for (Thread thread : threads) {
            Unchecked.get(() -> {
                thread.join();
                return null;
            });
        }
        if (failure.get() != null) {
            throw new AssertionError(failure.get());
        }
    }
}
