package dev.slipway.node.reconcile;

import dev.slipway.node.heartbeat.Heartbeats;
import dev.slipway.node.machine.OwnAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Starts the parts of the worker in order and stops them in reverse, while Kafka can still be written to. */
@Component
final class Worker implements SmartLifecycle, WorkerHealth {

    private static final Logger log = LoggerFactory.getLogger(Worker.class);
    private static final Duration TIME_TO_END = Duration.ofSeconds(5);

    private final NodeServices node;
    private final Reconciler reconciler;
    private final List<Thread> threads;
    private volatile boolean running;

    Worker(
            NodeServices node,
            Reconciler reconciler,
            OwnAddress address,
            Heartbeats heartbeats,
            ApplicationEventPublisher events) {
        this.node = node;
        this.reconciler = reconciler;
        address.whenMoved(reconciler::readdress);
        threads = List.of(
                thread("node-assignments", () -> node.controlPlane().follow(reconciler)),
                thread("node-heartbeats", () -> {
                    node.catchUp().await();
                    // Not earlier, since the journal may speak of generations that Kafka no longer knows.
                    node.reporter().start(reconciler::restate);
                    heartbeats.beat();
                }),
                thread("node-proxy", node.proxy()::run),
                thread("node-volumes", node.meter()::run),
                thread("node-usage", () -> {
                    node.catchUp().await();
                    new UsageReporter(node, reconciler).run();
                }),
                thread("node-trials", node.drivers()::retryUnavailable));
        threads.forEach(thread -> thread.setUncaughtExceptionHandler((dead, fault) -> {
            log.error("The thread {} died", dead.getName(), fault);
            if (running) {
                AvailabilityChangeEvent.publish(events, fault, LivenessState.BROKEN);
            }
        }));
    }

    @Override
    public void start() {
        try {
            reconciler.recover();
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read the journal", e);
        }

        node.outputShipper().start();
        running = true;
        threads.forEach(Thread::start);
    }

    @Override
    public void stop() {
        running = false;
        threads.forEach(Thread::interrupt);
        try {
            for (Thread thread : threads) {
                thread.join(TIME_TO_END.toMillis());
            }
            reconciler.leave();
            if (node.settings().stopWorkloadsOnExit()) {
                node.proxy().stopProxy();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        node.outputShipper().stop();
        node.reporter().stop();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public boolean isAlive() {
        return !running || threads.stream().noneMatch(thread -> thread.getState() == Thread.State.TERMINATED);
    }

    @Override
    public boolean isReady() {
        return running && isAlive() && node.catchUp().isComplete();
    }

    /** Not a daemon: these threads keep the JVM of a lone worker alive. */
    private static Thread thread(String name, Loop loop) {
        var thread = new Thread(
                () -> {
                    try {
                        loop.run();
                    } catch (InterruptedException e) {
                        log.debug("{} has stopped", name);
                    }
                },
                name);
        thread.setDaemon(false);
        return thread;
    }

    private interface Loop {
        void run() throws InterruptedException;
    }
}
