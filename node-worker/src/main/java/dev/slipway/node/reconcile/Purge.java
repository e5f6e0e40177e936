package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Steps;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.report.Status;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes volumes of one instance, and first what they stand for. It reports as the retirement that asked for it. */
record Purge(NodeServices node, GenerationId id, @Nullable String deploymentId, List<String> names, Status status)
        implements Steps {

    private static final Logger log = LoggerFactory.getLogger(Purge.class);

    /** Returns why it could not be done, if it could not. */
    Optional<Failure> run() {
        try {
            for (String name : names) {
                node.drivers().release(node.volumes().find(id, name), deploymentId, this);
            }
            Failures.persist(
                    this::note,
                    "purge the volumes of " + id,
                    () -> node.volumes().purge(id, names, node.drivers()::reclaim));
            log.info("Purged the volumes {} of {}", names, id);
            return Optional.empty();
        } catch (StepFailure | IOException | RuntimeException e) {
            return Optional.of(Failures.describe(node.settings().id(), id, e));
        } catch (InterruptedException e) {
            throw new CancellationException("the worker is stopping");
        }
    }

    /** The last word on a retirement that has purged these. */
    static String account(List<String> purged) {
        if (purged.equals(List.of(Volumes.STACK))) {
            return "The stack is deleted";
        }
        return purged.isEmpty() ? "Stopped" : "Stopped, and purged " + String.join(", ", purged);
    }

    @Override
    public void enter(Stage stage, String message, @Nullable Progress progress) {
        status.enter(stage, message, progress, false);
    }

    @Override
    public void progress(Progress progress) {
        status.progress(progress);
    }

    @Override
    public void note(String message) {
        log.info("{}: {}", id, message);
    }
}
