package dev.slipway.gateway.stream;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Runs a step whenever it is woken: never twice at once, and once for any number of wake-ups that came meanwhile. */
final class Drain implements Runnable {

    private final Executor threads;
    private final BooleanSupplier step;
    private final AtomicInteger wakeUps = new AtomicInteger();

    /** The step answers whether it has more to do. If so it goes to the back of the line, so that others get a turn. */
    Drain(Executor threads, BooleanSupplier step) {
        this.threads = threads;
        this.step = step;
    }

    @Override
    public void run() {
        if (wakeUps.getAndIncrement() == 0) {
            threads.execute(this::takeTurn);
        }
    }

    private void takeTurn() {
        int seen = wakeUps.get();
        if (step.getAsBoolean() || wakeUps.addAndGet(-seen) > 0) {
            threads.execute(this::takeTurn);
        }
    }
}
