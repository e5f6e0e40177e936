package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Saving;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A fetch on a thread of its own, and all that its listener has heard. */
final class Fetching implements TransferListener {

    final List<Progress> progress = new CopyOnWriteArrayList<>();
    final List<String> stages = new CopyOnWriteArrayList<>();
    final List<String> notes = new CopyOnWriteArrayList<>();
    final List<Saving> savings = new CopyOnWriteArrayList<>();
    private final FutureTask<CachedArtifact> task;
    private final Thread thread;

    interface Start {
        CachedArtifact fetch(TransferListener listener) throws Exception;
    }

    Fetching(Start start) {
        task = new FutureTask<>(() -> start.fetch(this));
        thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }

    CachedArtifact artifact() throws Exception {
        return task.get(20, TimeUnit.SECONDS);
    }

    /** Waits for the artifact, checks it, and lets go of it. */
    Fetching gives(byte[] expected) throws Exception {
        try (CachedArtifact artifact = artifact()) {
            assertThat(TransferFixture.sha256(Files.readAllBytes(artifact.file())))
                    .as("the file, after %s", notes)
                    .isEqualTo(TransferFixture.sha256(expected))
                    .isEqualTo(artifact.sha256());
            assertThat(artifact.size()).isEqualTo(expected.length);
        }
        return this;
    }

    /** Waits for a failure with this code, and returns its message. */
    String failsWith(ErrorCode code) {
        Throwable thrown = catchThrowable(this::artifact);
        assertThat(thrown).as("after %s", notes).hasCauseInstanceOf(StepFailure.class);
        StepFailure failure = (StepFailure) thrown.getCause();
        assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
        return failure.getMessage();
    }

    void cancel() {
        thread.interrupt();
        assertThat(catchThrowable(this::artifact)).hasCauseInstanceOf(InterruptedException.class);
    }

    long bytes() {
        return progress.isEmpty() ? -1 : progress.get(progress.size() - 1).getBytes();
    }

    @Override
    public void downloading(Progress now) {
        progress.add(now);
        stages.add("downloading");
    }

    @Override
    public void saves(Saving saving) {
        savings.add(saving);
    }

    @Override
    public void verifying() {
        stages.add("verifying");
    }

    @Override
    public void note(String message) {
        notes.add(message);
    }
}
