package dev.slipway.node.reconcile;

import dev.slipway.node.driver.Driver;
import dev.slipway.node.driver.SecretFiles;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.journal.GenerationEntry;
import dev.slipway.schemas.journal.Phase;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.PinState;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Fills a generation's folder, tells whether it is still filled, and clears it. It runs on the generation's thread. */
record Preparer(NodeServices node, GenerationState state) {

    /** The folder alone proves nothing, since a workload or an unpacking may make a deleted one again. */
    private static final String PREPARED = "prepared";

    private static final String PREPARING = "preparing";

    /** For a folder that is deleted while it is being filled. */
    private static final int MAX_ATTEMPTS = 3;

    /** Nothing of the generation may be running. The caller saves the entry. */
    void prepare() throws StepFailure, IOException, InterruptedException {
        Driver driver = node.drivers().available(state.definition().getType());
        Path folder = state.workspace().folder();
        for (int attempt = 1; ; attempt++) {
            Path mark = Files.createFile(Files.createDirectories(folder).resolve(PREPARING));
            try {
                driver.prepare(state.workspace(), pinnedDefinition(), new GenerationFetchContext(node, state));
                Files.move(mark, folder.resolve(PREPARED));
                state.change(entry -> entry.setFolderMarked(true));
                return;
            } catch (StepFailure | IOException e) {
                if (Files.exists(mark) || attempt == MAX_ATTEMPTS) {
                    throw e;
                }
                clear();
            }
        }
    }

    /** Nothing of the generation may be running. */
    void prepareAgainIfLost() throws StepFailure, IOException, InterruptedException {
        if (isLost()) {
            // First, so that the next worker does not take half a preparation for a whole one of 0.1.0.
            state.save(entry -> entry.setFolderMarked(true));
            clear();
            // After the clearing, so that the log's reader finds the output empty and starts over.
            state.note("Its folder has gone, so it is prepared again");
            prepare();
        }
    }

    /** For a generation that has been prepared. */
    boolean isLost() {
        Workspace workspace = state.workspace();
        return (state.entry().getFolderMarked()
                        && !Files.exists(workspace.folder().resolve(PREPARED)))
                || driver().filter(driver -> !driver.isPrepared(workspace)).isPresent();
    }

    void clear() throws IOException, InterruptedException {
        node.fetchers().abandon(state.workspace());
        Optional<Driver> driver = driver();
        if (driver.isPresent()) {
            driver.get().remove(state.workspace());
        }
        new SecretFiles(state.workspace()).removeAll();
        DataFolder.deleteTree(state.workspace().folder());
    }

    /** A generation is prepared again from the bytes that it has reported, whatever its source gives by now. */
    private Workload pinnedDefinition() {
        GenerationEntry entry = state.entry();
        Workload definition = state.definition();
        Artifact artifact = definition.getArtifact();
        if (artifact == null || entry.getSha256() == null || entry.getPhase() == Phase.ACCEPTED) {
            return definition;
        }
        Source.Builder source = Source.newBuilder(artifact.getSource())
                .setSha256(entry.getSha256())
                .setPinState(PinState.CONFIRMED);
        if (entry.getRevision() != null) {
            source.setRevision(entry.getRevision());
        }
        return Workload.newBuilder(definition)
                .setArtifact(
                        Artifact.newBuilder(artifact).setSource(source.build()).build())
                .build();
    }

    private Optional<Driver> driver() {
        return node.drivers().any(state.definition().getType());
    }
}
