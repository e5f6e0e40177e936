package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Preparation;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.machine.Turns;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Fetch;
import dev.slipway.node.transfer.TransferListener;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Locations;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One generation's way to the node's downloads and its queues. */
record Preparing(Facilities node, GenerationState state) implements Preparation {

    @Override
    public CachedArtifact fetch(Source source) throws StepFailure, InterruptedException {
        var fetch = new Fetch(
                source,
                credential(),
                peers(),
                Duration.ofMillis(state.definition().getStallTimeoutMillis()));
        var listener = new Download(Locations.redact(source.getLocation()), state);
        String sha256 = source.getSha256();
        if (sha256 != null && node.transfers().cached().contains(sha256)) {
            state.note("Found sha256:" + sha256 + " in the cache");
            return node.transfers().fetch(fetch, listener);
        }
        try (Turns.Turn unused = awaitDownloadTurn(source)) {
            return node.transfers().fetch(fetch, listener);
        }
    }

    @Override
    public @Nullable String credential() throws StepFailure {
        Artifact artifact = state.definition().getArtifact();
        String name = artifact == null ? null : artifact.getAuth();
        return name == null ? null : node.secrets().read(state.id().environment(), name, ErrorCode.ARTIFACT_DENIED);
    }

    @Override
    public List<String> peers() {
        return state.wanted().getPeers();
    }

    @Override
    public Turns.Turn awaitDownloadTurn(Source source) throws InterruptedException {
        return await(node.turns().toDownload(state.id(), source), "Waiting for other downloads on this node");
    }

    @Override
    public void verified(String sha256) {
        state.hold(sha256);
        state.change(entry -> entry.setSha256(sha256));
    }

    @Override
    public Turns.Turn awaitDiskTurn() throws InterruptedException {
        return await(node.turns().atDisk(state.id()), "Waiting for other preparations on this node");
    }

    @Override
    public void enter(Stage stage, String message, @Nullable Progress progress) {
        state.enter(stage, message, progress);
    }

    @Override
    public void progress(Progress progress) {
        state.progress(progress);
    }

    @Override
    public void note(String message) {
        state.note(message);
    }

    private Turns.Turn await(Turns.Turn turn, String reason) throws InterruptedException {
        try {
            if (!turn.isGranted()) {
                state.enter(Stage.QUEUED, reason);
                turn.await();
            }
            return turn;
        } catch (InterruptedException e) {
            turn.close();
            throw e;
        }
    }

    private record Download(String location, GenerationState state) implements TransferListener {

        @Override
        public void downloading(Progress progress) {
            if (state.status().stage() == Stage.DOWNLOADING) {
                state.progress(progress);
            } else {
                state.enter(Stage.DOWNLOADING, "Downloading " + location, progress);
            }
        }

        @Override
        public void verifying() {
            state.enter(Stage.VERIFYING, "Verifying the digest");
        }

        @Override
        public void note(String message) {
            state.note(message);
        }
    }
}
