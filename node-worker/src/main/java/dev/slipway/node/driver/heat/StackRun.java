package dev.slipway.node.driver.heat;

import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Exit;
import dev.slipway.node.driver.Steps;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.schemas.journal.StackEntry;
import dev.slipway.schemas.journal.StackPhase;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request to Heat, from its sending to its end, and the stack afterwards. Heat's reasons may quote parameters, so
 * they go where a workload's output goes, which is private and has its secrets masked.
 */
final class StackRun implements Execution {

    private static final Logger log = LoggerFactory.getLogger(StackRun.class);
    private static final Duration LOOK_INTERVAL = Duration.ofSeconds(30);

    private final Clouds clouds;
    private final Workspace workspace;
    private final StackEntry entry;
    private long lookedAt = System.nanoTime();

    StackRun(Clouds clouds, Workspace workspace, StackEntry entry) {
        this.clouds = clouds;
        this.workspace = workspace;
        this.entry = entry;
    }

    static Path entryIn(Path folder) {
        return folder.resolve("stack.avro");
    }

    static Optional<StackRun> in(Workspace workspace, Clouds clouds) throws IOException {
        return AvroFile.read(entryIn(workspace.folder()), StackEntry.class)
                .map(entry -> new StackRun(clouds, workspace, entry));
    }

    boolean wasSubmitted() {
        return entry.getPhase() != StackPhase.SUBMITTING;
    }

    /** Heat takes one request at a time for a stack, so this first waits for any other to end. */
    void submit(String template, Map<String, String> parameters, Path volume, Steps steps)
            throws StepFailure, IOException, InterruptedException {
        steps.enter(Stage.STARTING, "Sending the stack " + entry.getName() + " to Heat", null);
        try (var stack = new Stack(clouds, entry, steps::note)) {
            Optional<Stack.State> found = stack.find();
            if (found.isPresent() && !found.get().slipways()) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected the stack %s to be free and found one that Slipway did not make: choose another slipway.node.openstack.stack-prefix, or give it the tag %s to take it over"
                                .formatted(entry.getName(), Stack.NODE_TAG + entry.getNode()));
            }
            // A stack that the volume remembers has come along with its node from another cluster.
            if (found.filter(Stack.State::anotherClusters).isPresent() && !Files.exists(entryIn(volume))) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected the stack %s to be free and found it another cluster's: choose another slipway.node.openstack.stack-prefix, or remove its slipway-cluster tag to take it over"
                                .formatted(entry.getName()));
            }
            entry.setLastEvent(stack.awaitRest());
            Files.deleteIfExists(volumeLink());
            Files.createSymbolicLink(
                    volumeLink(), workspace.folder().toRealPath().relativize(volume.toRealPath()));
            if (stack.find().isEmpty()) {
                own();
            }
            save(StackPhase.SUBMITTING);
            Optional<String> refusal = stack.createOrUpdate(template, parameters);
            if (refusal.isPresent()) {
                Files.delete(entryIn(workspace.folder()));
                print(refusal.get());
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected Heat to take the template and its parameters, and found that it refuses them");
            }
            save(StackPhase.SUBMITTED);
        }
    }

    @Override
    public void awaitSetUp(Steps steps) throws StepFailure, IOException, InterruptedException {
        try (var stack = new Stack(clouds, entry, steps::note)) {
            Optional<Stack.State> state = stack.awaitEnd(event -> {
                if (event.isFailure()) {
                    print(event.resource() + ": " + event.reason());
                }
                steps.enter(Stage.STARTING, event.summary(), null);
            });
            save(StackPhase.SETTLED);
            if (state.filter(Stack.State::isSound).isEmpty()) {
                throw new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected the stack %s to be complete and found it %s"
                                .formatted(
                                        entry.getName(),
                                        state.map(Stack.State::status).orElse("deleted")));
            }
            stack.outputs(state.get()).forEach((name, value) -> print("Output " + name + ": " + value));
        }
    }

    /** No sooner, since the orchestrator's undo deletes a stack that it has not seen RUNNING. */
    @Override
    public void cameUp() throws IOException {
        own();
    }

    /** A stack that is gone or has failed counts as an exit, after which it is sent again. A cloud that is away does not. */
    @Override
    public Optional<Exit> awaitExit(Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (deadline - lookedAt > LOOK_INTERVAL.toNanos()) {
            TimeUnit.NANOSECONDS.sleep(lookedAt + LOOK_INTERVAL.toNanos() - System.nanoTime());
            try (var stack = new Stack(clouds, entry, note -> {})) {
                Optional<Stack.State> state = stack.find();
                if (state.isEmpty() || state.get().isFailed()) {
                    return Optional.of(new Exit(
                            null,
                            false,
                            state.map(found -> "is " + found.status()).orElse("has been deleted") + " in Heat"));
                }
            } catch (StepFailure e) {
                log.warn("Could not look at the stack {}: {}", entry.getName(), e.getMessage());
            } finally {
                lookedAt = System.nanoTime();
            }
        }
        TimeUnit.NANOSECONDS.sleep(deadline - System.nanoTime());
        return Optional.empty();
    }

    /** Cancels the request if Heat is still at it, without Heat's own rollback: the orchestrator sends the old version. */
    @Override
    public void stop(Duration grace) throws IOException, InterruptedException {
        if (entry.getPhase() != StackPhase.SETTLED) {
            try (var stack = new Stack(clouds, entry, note -> {})) {
                stack.cancel(wasSubmitted());
            } catch (StepFailure e) {
                throw new IOException(e.getMessage(), e);
            }
        }
        Files.deleteIfExists(entryIn(workspace.folder()));
    }

    /** From now on it goes with its workload. One that was there before does not until it has taken a version of ours. */
    private void own() throws IOException {
        AvroFile.write(entryIn(volumeLink().toRealPath()), entry);
    }

    private Path volumeLink() {
        return workspace.folder().resolve("volume");
    }

    private void save(StackPhase phase) throws IOException {
        entry.setPhase(phase);
        AvroFile.write(entryIn(workspace.folder()), entry);
    }

    private void print(String text) {
        try {
            workspace.output().append(text + "\n");
        } catch (IOException e) {
            log.warn("Could not write to the log of {}", workspace.id(), e);
        }
    }
}
