package dev.slipway.node.transfer;

import dev.slipway.node.failure.StepFailure;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** For a download whose pieces have threads of their own. */
public final class Tasks {

    private Tasks() {}

    public static <T> T resultOf(Future<T> piece) throws StepFailure, InterruptedException {
        try {
            return piece.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof StepFailure failure) {
                throw failure;
            } else if (e.getCause() instanceof InterruptedException nodeStops) {
                throw nodeStops;
            }
            throw new IllegalStateException(e);
        }
    }

    /** A cancel must not be confirmed while a connection is open, so a second interrupt only waits its turn. */
    public static void awaitEnd(ExecutorService threads) {
        boolean interrupted = false;
        while (!threads.isTerminated()) {
            try {
                threads.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
