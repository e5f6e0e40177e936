package dev.slipway.standalone;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of one process. They start side by side, each waiting for what it needs of the others, and stop in the
 * reverse of the order in which they were added. Safe for any number of threads.
 */
final class Parts {

    private static final Logger log = LoggerFactory.getLogger(Parts.class);

    /** How long a stop waits for parts that are still starting. They may be waiting for something that never comes. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    private final Path logFile;
    private final Deque<Part> newestFirst = new ArrayDeque<>();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private volatile boolean stopping;

    private record Part(String name, CompletableFuture<AutoCloseable> running) {}

    Parts(Path logFile) {
        this.logFile = logFile;
    }

    /** Returns at once. Does nothing once the stop has begun. */
    synchronized void start(String name, Callable<AutoCloseable> starter) {
        if (stopping) {
            return;
        }
        var part = new Part(name, new CompletableFuture<>());
        newestFirst.push(part);
        new Thread(() -> run(part, starter), name.replace(' ', '-')).start();
    }

    /** Makes every wait on these parts end with this failure, unless they are being stopped anyway. */
    void fail(String what, Throwable cause) {
        log.error(what, cause);
        if (!stopping) {
            failure.completeExceptionally(new CannotRunException(
                    "%s: %s. There is more in %s".formatted(what, CannotRunException.reason(cause), logFile), cause));
        }
    }

    /** Returns once all parts have started, and throws as soon as one fails. */
    void awaitStarted() {
        await(CompletableFuture.anyOf(allStarted(), failure));
    }

    /** Ends only by throwing. */
    void awaitFailure() {
        await(failure);
    }

    boolean failed() {
        return failure.isDone();
    }

    /** Throws if a part has failed. */
    void check() {
        if (failed()) {
            await(failure);
        }
    }

    void stop() {
        List<Part> parts;
        synchronized (this) {
            stopping = true;
            parts = List.copyOf(newestFirst);
        }
        try {
            allStarted().get(START_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            log.info("Stopping before everything has started");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        parts.stream().filter(part -> part.running().isDone()).forEach(Parts::close);
    }

    private void run(Part part, Callable<AutoCloseable> starter) {
        try {
            part.running().complete(starter.call());
            log.info("The {} has started", part.name());
        } catch (Exception | LinkageError e) {
            fail("The " + part.name() + " could not start", e);
        }
    }

    private synchronized CompletableFuture<Void> allStarted() {
        return CompletableFuture.allOf(newestFirst.stream().map(Part::running).toArray(CompletableFuture<?>[]::new));
    }

    private static void close(Part part) {
        try {
            part.running().join().close();
            log.info("The {} has stopped", part.name());
        } catch (Exception e) {
            log.warn("The {} did not stop cleanly", part.name(), e);
        }
    }

    private static void await(CompletableFuture<?> future) {
        try {
            future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof CannotRunException explained ? explained : e;
        }
    }
}
