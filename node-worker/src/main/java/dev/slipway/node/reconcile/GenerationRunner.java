package dev.slipway.node.reconcile;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.Phase;
import dev.slipway.schemas.node.Call;
import dev.slipway.schemas.node.Intent;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of one generation, on a thread of its own that sleeps most of the time. Each step is written to the journal
 * first and can be repeated, so a new worker enters wherever the last one stopped. An interrupt cancels any step.
 */
final class GenerationRunner {

    private static final Logger log = LoggerFactory.getLogger(GenerationRunner.class);

    private final NodeServices node;
    private final GenerationState state;
    private final Preparer preparer;
    private final Supervisor supervisor;
    private final Supplier<Future<?>> predecessors;
    private final Thread thread;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private @Nullable StepFailure refusal;

    // Guarded by this.
    private boolean retired;
    private boolean leaving;
    private boolean endingBegan;

    /** @param predecessors completes when the retired generations of the instance are gone, and their volumes purged */
    GenerationRunner(NodeServices node, GenerationState state, Supplier<Future<?>> predecessors) {
        this.node = node;
        this.state = state;
        this.predecessors = predecessors;
        preparer = new Preparer(node, state);
        supervisor = new Supervisor(node, state, preparer);
        state.status().findEmptyVolumesWith(new VolumeCheck(node, state)::empty);
        retired = state.entry().getRetired();
        thread = new Thread(() -> state.status().logContext().run(this::run), "node-" + state.id());
        thread.setDaemon(true);
    }

    /** For a new generation. Here, on the poll thread, assignments are served in their order and no cancel comes first. */
    void accept() {
        try {
            new VolumeCheck(node, state).protectFromUndo();
            node.capacity().reserve(state.id(), state.definition().getResources());
        } catch (StepFailure e) {
            refusal = e;
        } catch (IOException e) {
            refusal = Failures.of(state.id(), e);
        }
    }

    /** For one from the journal: takes back what it had. */
    void restore() {
        GenerationEntry entry = state.entry();
        if (entry.getPhase() != Phase.FAILED && entry.getPhase() != Phase.COMPLETED) {
            node.capacity().restore(state.id(), state.definition().getResources());
            node.ports().restore(state.id(), entry.getPorts());
            Optional.ofNullable(entry.getSha256()).ifPresent(state::hold);
        }
    }

    void start() {
        thread.start();
    }

    GenerationState state() {
        return state;
    }

    void answer(List<Call> calls) {
        supervisor.calls().answer(calls);
    }

    OptionalLong firstProcess() {
        return supervisor.firstProcess();
    }

    /** Completes once nothing of it is left. */
    CompletableFuture<Void> gone() {
        return gone;
    }

    synchronized boolean isRetired() {
        return retired;
    }

    synchronized void retire() {
        if (!retired) {
            retired = true;
            wake();
        }
    }

    /** The worker is stopping. A removal is left to the next worker, unless workloads are to stop with this one. */
    synchronized void leave() {
        leaving = true;
        wake();
        if (endingBegan && !node.settings().stopWorkloadsOnExit()) {
            thread.interrupt();
        }
    }

    void awaitLeft(long deadlineNanos) throws InterruptedException {
        long grace = node.settings().stopWorkloadsOnExit() ? state.definition().getStopTimeoutMillis() : 0;
        thread.join(
                Math.max(1, Duration.ofNanos(deadlineNanos - System.nanoTime()).toMillis() + grace));
    }

    private void wake() {
        if (!endingBegan) {
            thread.interrupt();
        }
        notifyAll();
    }

    private void run() {
        try {
            if (!isEnding()) {
                live();
            }
            awaitEnding();
        } catch (InterruptedException e) {
            log.debug("{} was interrupted to end", state.id());
        }
        try {
            end();
        } catch (InterruptedException | IOException e) {
            log.info("The next worker will finish with {}: {}", state.id(), e.toString());
        }
    }

    private void live() throws InterruptedException {
        Phase found = state.entry().getPhase();
        if (found == Phase.COMPLETED || found == Phase.FAILED) {
            conclude(false);
            return;
        }
        try {
            if (found == Phase.UNKNOWN) {
                throw new StepFailure(
                        ErrorCode.INTERNAL,
                        "expected a phase that this release knows in the journal and found a later release's");
            }
            if (found == Phase.ACCEPTED) {
                prepare();
            }
            awaitTurnToRun();
            if (state.isAnErrand()) {
                supervisor.stop();
                new VolumeErrand(node, state).run();
                state.saveIfPossible(entry -> entry.setPhase(Phase.COMPLETED));
            } else if (state.definition().getLifecycle() == Lifecycle.JOB) {
                supervisor.runJob();
                state.saveIfPossible(entry -> entry.setPhase(Phase.COMPLETED));
            } else {
                supervisor.runService();
            }
        } catch (StepFailure | IOException | RuntimeException e) {
            if (isEnding()) {
                // An interrupt comes out of I/O in many shapes, and none of them is the generation's fault.
                return;
            }
            Failure failure = Failures.describe(node.settings().id(), state.id(), e);
            state.saveIfPossible(entry -> entry.setPhase(Phase.FAILED).setFailure(failure));
        }
        conclude(true);
    }

    private void prepare() throws StepFailure, IOException, InterruptedException {
        node.catchUp().await();
        if (refusal != null) {
            throw refusal;
        }
        if (!state.isAnErrand()) {
            node.drivers().available(state.definition().getType());
        }
        new GenerationFetchContext(node, state).obtainSecrets();
        // A missing secret should be found while the previous version still runs.
        state.outputLog()
                .hide(node.secrets()
                        .held(state.id().environment(), state.wanted())
                        .values());
        state.save(entry -> entry.setPhase(Phase.ACCEPTED));
        if (Files.exists(state.workspace().folder())) {
            supervisor.stop();
            preparer.clear();
        }
        if (state.isAnErrand()) {
            new VolumeErrand(node, state).prepare();
        } else {
            preparer.prepare();
        }
        if (state.wanted().getIntent() == Intent.RUN) {
            // The start is about to save it.
            state.change(entry -> entry.setPhase(Phase.PREPARED));
        } else {
            state.save(entry -> entry.setPhase(Phase.PREPARED));
        }
    }

    private void awaitTurnToRun() throws IOException, InterruptedException {
        if (state.wanted().getIntent() != Intent.RUN) {
            // A missing volume should be found while the previous version still runs.
            new VolumeCheck(node, state).await();
            state.enter(Stage.WAITING, "Prepared, and waiting for its turn");
            state.awaitIntentToRun();
        }
        Workload definition = state.definition();
        boolean exclusive = !Volumes.of(definition).isEmpty()
                || definition.getPorts().values().stream().anyMatch(port -> port.getPublished() != null);
        // The orchestrator waits for this too, but not for a node that it had given up on.
        Future<?> earlier = predecessors.get();
        if (exclusive && state.entry().getPhase() == Phase.PREPARED && !earlier.isDone()) {
            state.enter(Stage.WAITING, "Waiting for the previous version to stop");
            try {
                earlier.get();
            } catch (ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Tells of an end that is in the journal, once nothing runs. It is no news if an earlier worker reached it. */
    private void conclude(boolean news) throws InterruptedException {
        supervisor.stop();
        state.release();
        Failure failure = state.entry().getFailure();
        if (failure != null) {
            node.outputShipper().sendLastOutput(state.outputLog());
        }
        Stage stage = failure == null ? Stage.COMPLETED : Stage.FAILED;
        String message = failure == null
                ? (state.isAnErrand() ? "Done, and verified" : "The job exited with code 0")
                : failure.getMessage();
        if (news) {
            state.note(failure == null ? message : "Failed with " + failure.getCode() + ": " + message);
        }
        if (state.isOfARun()) {
            // Whoever follows its output stops at the word of its end.
            node.outputShipper().awaitShipped(state.outputLog());
        }
        state.status().conclude(stage, message, failure, news);
    }

    private synchronized boolean isEnding() {
        return retired || leaving;
    }

    private synchronized void awaitEnding() throws InterruptedException {
        while (!isEnding()) {
            wait();
        }
    }

    private void end() throws InterruptedException, IOException {
        boolean remove;
        synchronized (this) {
            endingBegan = true;
            // The interrupt has done its job, and must not cut the clean-up short.
            Thread.interrupted();
            remove = retired;
        }
        supervisor.endSidelines();
        if (remove) {
            remove();
        } else if (node.settings().stopWorkloadsOnExit()) {
            supervisor.suspend();
        }
    }

    private void remove() throws InterruptedException {
        state.saveIfPossible(entry -> entry.setRetired(true));
        Failures.persist(state::note, "remove " + state.id(), () -> {
            if (supervisor.isRunning()) {
                state.enter(Stage.STOPPING, "Stopping");
                node.proxy()
                        .awaitLastRequests(
                                state.id(),
                                Duration.ofMillis(state.definition().getUpdate().getDrainMillis()));
            }
            supervisor.stop();
            try {
                new VolumeErrand(node, state).cleanUp();
            } catch (StepFailure e) {
                throw new IOException(e.getMessage(), e);
            }
            state.outputLog().drain();
            preparer.clear();
            node.journal().forget(state.id());
        });
        state.release();
        state.note("Removed");
        state.outputLog().close();
        gone.complete(null);
    }
}
