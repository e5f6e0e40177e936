package dev.slipway.node.report;

import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.Publisher;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.journal.Journal;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.status.ProxyReport;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.telemetry.LogContext;
import dev.slipway.telemetry.Tracing;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Numbers stage events and sends them in order from one thread, so that reporting never blocks the work. A stage change
 * is sent until it is acknowledged. An update only waits until a newer event of its generation takes its place.
 */
@Component
public final class Reporter {

    private static final Logger log = LoggerFactory.getLogger(Reporter.class);
    private static final int BATCH = 500;

    /** Hours of crash loops without Kafka. Past it the oldest history goes, and the present state is still told. */
    private static final int MAX_WAITING = 50_000;

    private static final Duration RETRY_PAUSE = Duration.ofMillis(250);
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private final String node;
    private final String workerId;
    private final long incarnation;
    private final Publisher publisher;
    private final Clock clock;
    private final Tracing tracing;
    private final Thread sender = new Thread(this::sendUntilClosed, "node-reporter");

    // Guarded by this.
    private final NavigableMap<Long, StageEvent> waiting = new TreeMap<>();
    private final Map<GenerationId, Long> waitingUpdates = new HashMap<>();
    /** Output that goes ahead of the waiting event with this sequence. */
    private final Map<Long, LogBatch> waitingOutput = new HashMap<>();

    private long sequence;
    private boolean closing;

    private volatile Runnable afterOutage = () -> {};

    Reporter(NodeSettings settings, Journal journal, Publisher publisher, Clock clock, Tracing tracing) {
        this.node = settings.id();
        this.workerId = journal.workerId();
        this.incarnation = journal.incarnation();
        this.publisher = publisher;
        this.clock = clock;
        this.tracing = tracing;
        sender.setDaemon(true);
    }

    /** @param restate says the state of everything again; it is run when events get through after some did not */
    public void start(Runnable restate) {
        afterOutage = restate;
        sender.start();
    }

    /** A generation of which nothing has been said yet. */
    public Status statusOf(GenerationId id, @Nullable String deploymentId) {
        return statusOf(id, deploymentId, null);
    }

    /** The same, with its way to RUNNING as part of a trace. */
    public Status statusOf(GenerationId id, @Nullable String deploymentId, @Nullable String traceParent) {
        return new Status(
                this,
                new StageTrace(tracing, traceParent),
                new LogContext(deploymentId, id.environment(), traceParent),
                eventOf(id).setSettled(false).setDeploymentId(deploymentId));
    }

    /** Like an update, it only waits until a newer one takes its place. */
    public void reportProxy(String environment, ProxyReport report) {
        add(
                eventOf(new GenerationId(environment, AssignmentKey.ROUTES, 0, 0))
                        .setKind(StageEventKind.PROXY)
                        .setProxy(report)
                        .build(),
                null);
    }

    private StageEvent.Builder eventOf(GenerationId id) {
        return StageEvent.newBuilder()
                .setNode(node)
                .setWorkerId(workerId)
                .setIncarnation(incarnation)
                .setEnvironment(id.environment())
                .setWorkload(id.workload())
                .setReplica(id.replica())
                .setGeneration(id.number());
    }

    synchronized void add(StageEvent event, @Nullable LogBatch output) {
        event.setSequence(++sequence);
        event.setTime(clock.instant());
        Long outdated = event.getKind() != StageEventKind.STAGE
                ? waitingUpdates.put(generationOf(event), sequence)
                : waitingUpdates.remove(generationOf(event));
        if (outdated != null) {
            waiting.remove(outdated);
        }
        waiting.put(sequence, event);
        if (output != null) {
            waitingOutput.put(sequence, output);
        }
        if (waiting.size() > MAX_WAITING) {
            remove(waiting.firstEntry().getValue());
        }
        notifyAll();
    }

    /** Drops all that waits of this event's generation. */
    synchronized void takeBack(StageEvent event) {
        GenerationId id = generationOf(event);
        waiting.values().removeIf(other -> generationOf(other).equals(id));
        waitingUpdates.remove(id);
        waitingOutput.keySet().retainAll(waiting.keySet());
    }

    /** Gives what is waiting a moment to leave. The next start says it again in any case. */
    public void stop() {
        synchronized (this) {
            closing = true;
            notifyAll();
        }
        try {
            sender.join(FAREWELL.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        sender.interrupt();
    }

    private void sendUntilClosed() {
        boolean outage = false;
        try {
            for (List<StageEvent> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
                try {
                    send(batch);
                    if (outage) {
                        outage = false;
                        log.info("Stage events get through again");
                        afterOutage.run();
                    }
                } catch (ExecutionException e) {
                    if (!outage) {
                        log.warn("Stage events are held back until they can be sent: {}", e.getMessage());
                    }
                    outage = true;
                    Thread.sleep(RETRY_PAUSE.toMillis());
                }
            }
        } catch (InterruptedException e) {
            log.debug("Stopped reporting");
        }
    }

    private void send(List<StageEvent> batch) throws InterruptedException, ExecutionException {
        // Output that does not get through holds no event back, or trouble with the logs would hide every stage.
        sendOutputOf(batch);
        List<CompletableFuture<Void>> receipts = new ArrayList<>();
        for (StageEvent event : batch) {
            CompletableFuture<Void> receipt = publisher.send(Topics.STAGE_EVENTS, event.getEnvironment(), event);
            receipts.add(receipt);
            if (receipt.isCompletedExceptionally()) {
                break;
            }
        }
        for (int i = 0; i < receipts.size(); i++) {
            receipts.get(i).get();
            // An outage may have ended between the output and the event.
            sendOutputOf(List.of(batch.get(i)));
            remove(batch.get(i));
        }
    }

    /** Tries once to send the output that still waits for these events. */
    private void sendOutputOf(List<StageEvent> events) throws InterruptedException {
        try {
            for (StageEvent event : events) {
                LogBatch output = outputOf(event);
                if (output != null) {
                    publisher.send(Topics.LOGS, output.getEnvironment(), output).get();
                    forgetOutputOf(event);
                }
            }
        } catch (ExecutionException e) {
            log.debug("Last output could not be sent: {}", e.getMessage());
        }
    }

    private synchronized @Nullable LogBatch outputOf(StageEvent event) {
        return waitingOutput.get(event.getSequence());
    }

    private synchronized void forgetOutputOf(StageEvent event) {
        waitingOutput.remove(event.getSequence());
    }

    /** Empty once it is closing and all is sent. */
    private synchronized List<StageEvent> nextBatch() throws InterruptedException {
        while (waiting.isEmpty() && !closing) {
            wait();
        }
        return waiting.values().stream().limit(BATCH).toList();
    }

    private synchronized void remove(StageEvent event) {
        waiting.remove(event.getSequence());
        waitingOutput.remove(event.getSequence());
        waitingUpdates.remove(generationOf(event), event.getSequence());
    }

    private static GenerationId generationOf(StageEvent event) {
        return new GenerationId(event.getEnvironment(), event.getWorkload(), event.getReplica(), event.getGeneration());
    }
}
