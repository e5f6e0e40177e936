package dev.slipway.node.reconcile;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.report.Status;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What becomes of a step that goes wrong. */
final class Failures {

    private static final Logger log = LoggerFactory.getLogger(Failures.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    private Failures() {}

    /** An exception that nobody foresaw may quote anything, so only the node's own log gets its message. */
    static StepFailure of(GenerationId id, Exception cause) {
        if (cause instanceof StepFailure failure) {
            return failure;
        }
        log.error("A step of {} failed", id, cause);
        return cause instanceof IOException trouble
                ? StepFailure.ofDisk("set up the instance", trouble)
                : new StepFailure(
                        ErrorCode.INTERNAL,
                        "the node met a " + cause.getClass().getSimpleName() + "; its log has the details",
                        cause);
    }

    /** As the orchestrator is told of it. */
    static Failure describe(String node, GenerationId id, Exception cause) {
        StepFailure failure = of(id, cause);
        return new Failure(
                failure.code(), Status.shorten(failure.getMessage()), id.workload(), id.replica(), node, id.number());
    }

    /** Repeats a clean-up until it works, because the orchestrator may only be told of one that did. */
    static void persist(Consumer<String> notes, String action, Step step) throws InterruptedException {
        for (Duration pause = Duration.ofMillis(100); ; pause = Durations.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
            try {
                step.run();
                return;
            } catch (IOException | RuntimeException e) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                log.warn("Could not {}, and will try again", action, e);
                notes.accept("Could not " + action + ", and will try again: "
                        + e.getClass().getSimpleName());
                Thread.sleep(pause.toMillis());
            }
        }
    }

    interface Step {
        void run() throws IOException, InterruptedException;
    }
}
