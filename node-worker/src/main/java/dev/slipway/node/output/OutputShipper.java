package dev.slipway.node.output;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.Publisher;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.schemas.journal.StoredMask;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Ships the logs of all generations with two threads: one watches the files, the other talks to Kafka
 * and may be held up by it.
 */
@Component
public final class OutputShipper {

    private static final Logger log = LoggerFactory.getLogger(OutputShipper.class);
    private static final Duration ROUND = Duration.ofMillis(200);
    private static final Duration FAREWELL = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    /** Bounds the memory of a round, and how long stage events can be stuck behind it. */
    private static final int MAX_CHARACTERS_IN_FLIGHT = 512 << 10;

    private final NodeSettings settings;
    private final Publisher publisher;
    private final Clock clock;
    private final Set<OutputLog> open = ConcurrentHashMap.newKeySet();
    private final Thread watcher =
            new Thread(() -> repeat(() -> open.forEach(OutputLog::watch)), "node-output-watcher");
    private final Thread sender = new Thread(() -> repeat(this::ship), "node-output-sender");
    private final CountDownLatch closing = new CountDownLatch(1);

    OutputShipper(NodeSettings settings, Publisher publisher, Clock clock) {
        this.settings = settings;
        this.publisher = publisher;
        this.clock = clock;
    }

    public void start() {
        for (Thread thread : List.of(watcher, sender)) {
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Follows a generation's output from where the last worker left off. The secrets are masked from the start. */
    public OutputLog open(
            GenerationId id,
            @Nullable String deploymentId,
            OutputSegments output,
            @Nullable StoredMask mask,
            Collection<String> secrets) {
        LogBatch.Builder heading = LogBatch.newBuilder()
                .setNode(settings.id())
                .setEnvironment(id.environment())
                .setWorkload(id.workload())
                .setReplica(id.replica())
                .setGeneration(id.number())
                .setDeploymentId(deploymentId);
        var outputLog = new OutputLog(heading, output, mask, settings.output(), clock);
        outputLog.hide(secrets);
        open.add(outputLog);
        return outputLog;
    }

    /** Returns once Kafka has the last lines that the workload printed. */
    public void sendLastOutput(OutputLog outputLog) throws InterruptedException {
        LogBatch batch = outputLog.lastOutput();
        deliver(batch, send(batch));
    }

    /** For a workload that has ended. Returns once Kafka has all that it printed, or that has been waited for long enough. */
    public void awaitShipped(OutputLog outputLog) throws InterruptedException {
        outputLog.outputHasEnded();
        long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
        while (!outputLog.isShipped() && deadline - System.nanoTime() > 0) {
            Thread.sleep(ROUND.toMillis() / 4);
        }
    }

    /** Ships one more round, if Kafka is quick to take it. */
    public void stop() {
        closing.countDown();
        try {
            sender.join(FAREWELL.toMillis());
            watcher.join(FAREWELL.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        sender.interrupt();
    }

    private void repeat(Round round) {
        try {
            boolean last;
            do {
                last = closing.await(ROUND.toMillis(), TimeUnit.MILLISECONDS);
                round.run();
            } while (!last);
        } catch (InterruptedException e) {
            log.debug("Stopped shipping output");
        }
    }

    private void ship() throws InterruptedException {
        List<InFlight> inFlight = new ArrayList<>();
        long characters = 0;
        for (OutputLog outputLog : open) {
            OutputLog.Shipment shipment = outputLog.take().orElse(null);
            if (shipment != null) {
                inFlight.add(new InFlight(outputLog, shipment, send(shipment.batch())));
                characters += shipment.batch().getLines().stream()
                        .mapToLong(line -> line.getText().length() + 1)
                        .sum();
            }
            if (characters > MAX_CHARACTERS_IN_FLIGHT) {
                settle(inFlight);
                characters = 0;
            }
        }
        settle(inFlight);
        open.removeIf(OutputLog::isFinished);
    }

    private void settle(List<InFlight> inFlight) throws InterruptedException {
        for (InFlight sent : inFlight) {
            deliver(sent.shipment().batch(), sent.receipt());
            sent.outputLog().acknowledge(sent.shipment());
        }
        inFlight.clear();
    }

    private void deliver(LogBatch batch, CompletableFuture<Void> firstTry) throws InterruptedException {
        for (CompletableFuture<Void> receipt = firstTry; ; receipt = send(batch)) {
            try {
                receipt.get();
                return;
            } catch (ExecutionException e) {
                log.debug("Output is held back until it can be sent: {}", e.getMessage());
                Thread.sleep(ROUND.toMillis());
            }
        }
    }

    private CompletableFuture<Void> send(LogBatch batch) throws InterruptedException {
        return publisher.send(Topics.LOGS, batch.getEnvironment(), batch);
    }

    private interface Round {
        void run() throws InterruptedException;
    }

    private record InFlight(OutputLog outputLog, OutputLog.Shipment shipment, CompletableFuture<Void> receipt) {}
}
