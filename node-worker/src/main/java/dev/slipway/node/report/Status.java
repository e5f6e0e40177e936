package dev.slipway.node.report;

import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import dev.slipway.telemetry.LogContext;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state of one generation as the orchestrator should know it. Every event carries all of it. Thread-safe. */
public final class Status {

    private static final Logger log = LoggerFactory.getLogger(Status.class);
    private static final int MAX_MESSAGE = 2000;
    private static final long SAMPLE_NANOS = Duration.ofMillis(240).toNanos();

    private final Reporter reporter;
    private final StageTrace trace;
    private final LogContext logContext;
    private final StageEvent.Builder state;
    private Consumer<StageEvent.Builder> nextAmendment = event -> {};
    private @Nullable LogBatch nextOutput;
    private Supplier<List<String>> emptyVolumes = List::of;
    private long sampledAt;
    private boolean disowned;

    Status(Reporter reporter, StageTrace trace, LogContext logContext, StageEvent.Builder state) {
        this.reporter = reporter;
        this.trace = trace;
        this.logContext = logContext;
        this.state = state.setStage(Stage.UNKNOWN);
    }

    /** Cut to the length that an event may carry. */
    public static String shorten(String message) {
        return message.length() <= MAX_MESSAGE ? message : message.substring(0, MAX_MESSAGE - 1) + "…";
    }

    public LogContext logContext() {
        return logContext;
    }

    /** Changes what the next event will say, without sending one. */
    public synchronized void amend(Consumer<StageEvent.Builder> change) {
        change.accept(state);
    }

    /** As {@link #amend}, but no event says it before the next stage is set. It replaces a change that still waits. */
    public synchronized void amendWithNextStage(Consumer<StageEvent.Builder> change) {
        nextAmendment = change;
    }

    /** Has the batch sent ahead of the next event that tells of something that happened. */
    public synchronized void precedeNextStageWith(LogBatch output) {
        nextOutput = output;
    }

    /**
     * It is asked for each FAILED or STOPPED event, a repeated one too, since a successor may have filled a volume
     * meanwhile. It must be quick, and take no lock.
     */
    public synchronized void findEmptyVolumesWith(Supplier<List<String>> finder) {
        emptyVolumes = finder;
    }

    public synchronized Stage stage() {
        return state.getStage();
    }

    /** Something happened. */
    public synchronized void enter(Stage stage, String message, @Nullable Progress progress, boolean healthy) {
        set(stage, message, healthy);
        state.setProgress(progress);
        sampledAt = System.nanoTime();
        send(StageEventKind.STAGE);
    }

    /** Nothing happened: this is how a worker that has just started finds the generation. */
    public synchronized void resume(Stage stage, String message, boolean healthy) {
        set(stage, message, healthy);
        send(StageEventKind.UPDATE);
    }

    /** WAITING for something that only an operator can mend. */
    public synchronized void block(Failure cause) {
        set(Stage.WAITING, cause.getMessage(), false);
        state.setError(cause);
        send(StageEventKind.STAGE);
    }

    /** FAILED with its cause, COMPLETED or STOPPED. It is no news if an earlier worker got there. */
    public synchronized void conclude(Stage stage, String message, @Nullable Failure failure, boolean news) {
        set(stage, message, false);
        state.setError(failure);
        send(news ? StageEventKind.STAGE : StageEventKind.UPDATE);
    }

    /** For a generation that its assignment no longer names: says no more, and takes back what has not been sent. */
    public synchronized void disown() {
        disowned = true;
        reporter.takeBack(state.build());
    }

    /** A retirement names it again. */
    public synchronized void reclaim() {
        disowned = false;
    }

    /** Fresh figures for the present stage, of which a few a second are sent. */
    public synchronized void progress(Progress progress) {
        state.setProgress(progress);
        if (System.nanoTime() - sampledAt >= SAMPLE_NANOS) {
            sampledAt = System.nanoTime();
            send(StageEventKind.UPDATE);
        }
    }

    /** The commit that a poll has found. Null takes the last one back. */
    public synchronized void polled(@Nullable String revision) {
        if (!Objects.equals(revision, state.getPolledRevision())) {
            state.setPolledRevision(revision);
            restate();
        }
    }

    /** Says the present state again. Before the first stage there is none, and that stage will be the answer. */
    public synchronized void restate() {
        if (state.getStage() != Stage.UNKNOWN) {
            send(StageEventKind.UPDATE);
        }
    }

    /** A deployment may end on the first event that says "established", so none says it before RUNNING does. */
    private void set(Stage stage, String message, boolean healthy) {
        nextAmendment.accept(state);
        nextAmendment = event -> {};
        state.setStage(stage)
                .setEstablished(state.getEstablished() || stage == Stage.RUNNING)
                .setMessage(shorten(message))
                .setHealthy(healthy)
                .setProgress(null)
                .setError(null);
    }

    private void send(StageEventKind kind) {
        boolean ended = state.getStage() == Stage.FAILED || state.getStage() == Stage.STOPPED;
        StageEvent event = state.setKind(kind)
                .setEmptyVolumes(ended ? emptyVolumes.get() : List.of())
                .build();
        LogBatch output = null;
        if (kind == StageEventKind.STAGE) {
            output = nextOutput;
            nextOutput = null;
            trace.entered(event);
            logContext.run(() ->
                    log.info("Replica {} of {} is {}", event.getReplica(), event.getWorkload(), event.getStage()));
        } else {
            trace.restated(event);
        }
        if (!disowned) {
            reporter.add(event, output);
        }
    }
}
