package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaException;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Gathers all the files that a version's workloads need on the gateway, and lists them. It is used once. */
final class BundleContents {

    private static final int MOST_FILES = 5000;

    /** @param receipts what a node needs in order to let the environment use it */
    @Schema(name = "BundleFile")
    record FileJson(
            String sha256, long size, String workload, String fileName, boolean partOfAnImage, List<String> receipts) {}

    @Schema(name = "BundleOmission")
    record OmissionJson(String workload, String reason) {}

    @Schema(name = "Bundle")
    record BundleJson(
            String environment, long version, String platform, List<FileJson> files, List<OmissionJson> omitted) {}

    private final Originals originals;
    private final String platform;
    private final List<FileJson> files = new ArrayList<>();
    private final List<Path> paths = new ArrayList<>();

    /** @param platform such as {@code linux/amd64} */
    BundleContents(Originals originals, String platform) {
        this.originals = originals;
        this.platform = platform;
    }

    BundleJson gather(String environment, VersionView version) throws IOException, InterruptedException {
        List<OmissionJson> omitted = new ArrayList<>();
        for (Workload workload : version.getPlan().getWorkloads()) {
            Artifact artifact = workload.getArtifact();
            int before = files.size();
            try {
                if (artifact != null) {
                    add(workload.getName(), wholeOf(environment, artifact), 0);
                }
            } catch (DeltaException e) {
                files.subList(before, files.size()).clear();
                omitted.add(new OmissionJson(workload.getName(), "the gateway found " + e.getMessage()));
            }
        }
        if (!paths.stream().allMatch(Files::exists)) {
            throw new DeltaException(
                    "that the artifacts do not fit into slipway.gateway.delta-size, or half of its free disk");
        }
        return new BundleJson(environment, version.getVersion(), platform, files, omitted);
    }

    private static Piece wholeOf(String environment, Artifact artifact) throws DeltaException {
        Source source = artifact.getSource();
        if (Piece.hasALoginForNoRegistry(artifact)) {
            throw new DeltaException(
                    "a login for an image whose name has no registry, such as docker.io/, and will not guess where it is for");
        }
        return Piece.whole(environment, artifact)
                .orElseThrow(() -> new DeltaException(
                        switch (source.getKind()) {
                            case FLIST, GLANCE -> "a kind of source that only nodes can fetch";
                            default -> "no digest that a node has confirmed";
                        }));
    }

    private void add(String workload, Piece piece, int depth) throws IOException, InterruptedException {
        if (files.size() == MOST_FILES || depth > Manifest.MOST_NESTED_INDEXES + 1) {
            throw new DeltaException("too many files");
        }
        Path file = originals.obtain(piece).file();
        paths.add(file);
        files.add(new FileJson(
                piece.id(),
                Files.size(file),
                workload,
                piece.source().getFileName(),
                piece.isPartOfAnImage(),
                piece.receipts().subList(0, 1)));
        if (piece.kind() == Piece.Kind.IMAGE || piece.kind() == Piece.Kind.MANIFEST) {
            List<Manifest.Part> parts = Manifest.partsOf(piece, file, platform);
            if (parts.isEmpty()) {
                throw new DeltaException("no image for " + platform);
            }
            for (Manifest.Part part : parts) {
                add(workload, part.piece(), depth + 1);
            }
        }
    }
}
