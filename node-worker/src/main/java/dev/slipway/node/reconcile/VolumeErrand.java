package dev.slipway.node.reconcile;

import static java.util.Objects.requireNonNull;

import dev.slipway.node.driver.Meter;
import dev.slipway.node.driver.detached.Program;
import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Sha256;
import dev.slipway.node.volume.VolumeArchives;
import dev.slipway.origin.HttpOrigin;
import dev.slipway.origin.HttpService;
import dev.slipway.schemas.journal.Phase;
import dev.slipway.schemas.node.Errand;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** Packs a replica's volumes and uploads them, or brings an archive into them. It runs on the generation's thread. */
record VolumeErrand(NodeServices node, GenerationState state) {

    private static final Duration UPLOAD_SILENCE = Duration.ofMinutes(2);

    /** All but the step that cannot be undone. */
    void prepare() throws StepFailure, IOException, InterruptedException {
        Files.createDirectories(state.workspace().folder());
        new VolumeCheck(node, state).await();
        var context = new GenerationFetchContext(node, state);
        switch (requireNonNull(state.wanted().getErrand())) {
            case PACK -> pack(context);
            case UNPACK -> unpack(context);
            case UNKNOWN ->
                throw new StepFailure(ErrorCode.START_FAILED, "an errand that this node's release does not know");
        }
    }

    void run() throws StepFailure, IOException, InterruptedException {
        if (state.wanted().getErrand() != Errand.UNPACK) {
            return;
        }
        state.enter(Stage.STARTING, "Putting the data in place");
        if (state.entry().getPhase() == Phase.PREPARED) {
            for (Path volume : folders().keySet()) {
                archives().requireUnpacked(volume);
            }
            state.save(entry -> entry.setPhase(Phase.LAUNCHED));
        }
        cleanUp();
    }

    /** Finishes a replacement that has begun, and otherwise leaves the volumes as they were. */
    void cleanUp() throws StepFailure, IOException, InterruptedException {
        if (state.wanted().getErrand() == Errand.UNPACK) {
            Files.createDirectories(state.workspace().folder());
            for (Path volume : folders().keySet()) {
                archives().settle(volume, state.entry().getPhase() == Phase.LAUNCHED);
            }
            node.meter().reportSoon(state.id(), state.definition().getVolumes().keySet());
        }
    }

    private void pack(GenerationFetchContext context) throws StepFailure, IOException, InterruptedException {
        Path archive = state.workspace().folder().resolve("volumes.tar.gz");
        archives().pack(folders(), archive);
        String sha256 = Sha256.of(archive);
        var meter = new Meter(Files.size(archive));
        state.enter(Stage.COPYING_DISK, "Uploading the archive to the gateway", meter.at(0));
        HttpOrigin origin = node.transfers()
                .gateway()
                .orElseThrow(() -> new StepFailure(
                        ErrorCode.START_FAILED,
                        "expected a gateway to upload to and found slipway.node.gateway-url unset"));
        try (var gateway = new HttpService(origin, UPLOAD_SILENCE)) {
            context.retries()
                    .run(
                            "the gateway to take the archive",
                            reached -> gateway.upload("/v1/blobs/sha256:" + sha256, archive, sent -> {
                                        reached.accept(sent);
                                        state.progress(meter.at(sent));
                                    })
                                    .content());
        }
        Files.delete(archive);
        context.verified(sha256);
    }

    private void unpack(GenerationFetchContext context) throws StepFailure, IOException, InterruptedException {
        try (CachedArtifact archive =
                context.fetch(requireNonNull(state.definition().getArtifact()).getSource())) {
            node.transfers().dropWhenUnused(archive.sha256());
            for (Map.Entry<Path, String> volume : folders().entrySet()) {
                archives().unpack(archive.file(), volume.getValue(), volume.getKey());
            }
        }
    }

    /** From each volume to its folder in the archive. */
    private Map<Path, String> folders() throws IOException {
        Map<Path, String> folders = new TreeMap<>();
        for (Map.Entry<String, String> volume : state.definition().getVolumes().entrySet()) {
            folders.put(node.volumes().find(state.id(), volume.getKey()), volume.getValue());
        }
        return folders;
    }

    private VolumeArchives archives() {
        return new VolumeArchives(
                node.launcher(),
                state.definition().getUser() == null ? node.drivers()::asOwnerOfVolumes : Program::plain,
                state.workspace(),
                Duration.ofMillis(state.definition().getStallTimeoutMillis()),
                state);
    }
}
