package dev.slipway.standalone;

import dev.slipway.embedded.EmbeddedBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The broker of {@code up}, which is stopped for as long as its disk is full. To the services that is an outage of Kafka
 * like any other: reads are answered, workloads are supervised, and what was accepted goes on afterwards.
 */
final class SupervisedBroker implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(SupervisedBroker.class);
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(250);

    /** A disk may have been full for only an instant. A broker that fails twice in this time with room has another fault. */
    private static final Duration PROBATION = Duration.ofMinutes(1);

    /** For a broker that is starting or stopping when the process ends. It may be that end which it waits for. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Supplier<EmbeddedBroker> starter;
    private final Disk disk;
    private final Foreground process;
    private final AtomicBoolean failed = new AtomicBoolean();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread supervisor = new Thread(this::supervise, "broker-supervisor");
    private volatile @Nullable EmbeddedBroker broker;
    private volatile boolean startingFirst = true;
    private boolean resuming;
    private long probationEnds = System.nanoTime();

    private SupervisedBroker(Supplier<EmbeddedBroker> starter, Disk disk, Foreground process) {
        this.starter = starter;
        this.disk = disk;
        this.process = process;
    }

    static SupervisedBroker start(Supplier<EmbeddedBroker> starter, Disk disk, Foreground process) {
        var supervised = new SupervisedBroker(starter, disk, process);
        RecoveryGuard.install();
        EmbeddedBroker.insteadOfHalting(supervised::onFatalFault);
        supervised.broker = starter.get();
        supervised.startingFirst = false;
        supervised.supervisor.start();
        return supervised;
    }

    @Override
    public void close() throws InterruptedException {
        closing.countDown();
        supervisor.join(PATIENCE.toMillis());
        EmbeddedBroker running = broker;
        if (running != null) {
            running.close();
        }
    }

    /** A broker that fails while it starts may wait for ever, so that start is broken off. */
    private synchronized void onFatalFault() {
        boolean first = !failed.getAndSet(true);
        if (startingFirst) {
            giveUp(new IllegalStateException(disk.isFull() ? disk.describe() : "Kafka met a fatal fault"));
        } else if (resuming && first && !supervisor.equals(Thread.currentThread())) {
            supervisor.interrupt();
        }
    }

    private void supervise() {
        try {
            while (!closing.await(LOOK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                EmbeddedBroker running = broker;
                if (running == null) {
                    resumeIfThereIsRoom();
                } else if (disk.isFull()) {
                    sayThatItIsFull();
                    abandon(running);
                } else if (failed.get()) {
                    forgiveOnce(new IllegalStateException("Kafka met a fatal fault"));
                    abandon(running);
                } else {
                    claimSpace(running);
                }
            }
        } catch (InterruptedException | IOException | RuntimeException e) {
            giveUp(e);
        }
    }

    private static void claimSpace(EmbeddedBroker running) throws InterruptedException {
        try {
            running.claimSpaceForIndexes();
        } catch (IOException | RuntimeException e) {
            // As for a log that is just being deleted.
            log.debug("Will try again to claim space for Kafka's indexes", e);
        }
    }

    private void sayThatItIsFull() {
        process.say("Slipway takes no work for now: " + disk.describe() + ". Workloads keep running.");
    }

    private void forgiveOnce(Throwable fault) {
        if (System.nanoTime() - probationEnds < 0) {
            throw new IllegalStateException("Kafka failed again", fault);
        }
        process.say("Slipway takes no work for a moment: its broker failed, as it does when the disk fills up.");
        probationEnds = System.nanoTime() + PROBATION.toNanos();
    }

    private void resumeIfThereIsRoom() {
        if (!disk.hasRoom()) {
            return;
        }
        setResuming(true);
        try {
            broker = starter.get();
            process.say("Slipway is working again.");
        } catch (Exception | InternalError e) {
            // Scala throws checked exceptions undeclared, and the JVM an error for a mapped page that finds no room.
            log.warn("The broker could not start again", e);
            if (disk.isFull()) {
                sayThatItIsFull();
            } else {
                forgiveOnce(e);
            }
        } finally {
            setResuming(false);
        }
    }

    private synchronized void setResuming(boolean begins) {
        resuming = begins;
        if (begins) {
            failed.set(false);
        } else {
            // An interrupt may have come too late to break the start off.
            Thread.interrupted();
        }
    }

    private void abandon(EmbeddedBroker running) throws IOException {
        broker = null;
        running.abandon();
    }

    private void giveUp(Exception cause) {
        process.parts().fail("The broker has stopped working", cause);
    }
}
