package dev.slipway.gateway.delta;

import dev.slipway.delta.DeltaException;
import dev.slipway.gateway.blob.Blobs;
import dev.slipway.origin.registry.ImageName;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.view.VersionView;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Gathers all the files that a version's workloads need on the gateway, and lists them. It is used once. */
final class BundleContents {
    private static final int MOST_NESTED_INDEXES = 4;
    private static final int MOST_FILES = 5000;
    private static final long LARGEST_MANIFEST = 4 << 20;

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
        if (source.getKind() == SourceKind.IMAGE
                && artifact.getAuth() != null
                && !ImageName.namesItsRegistry(source.getLocation())) {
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
        if (files.size() == MOST_FILES || depth > MOST_NESTED_INDEXES + 1) {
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
            for (Piece part : partsOf(piece, file)) {
                add(workload, part, depth + 1);
            }
        }
    }

    /** Every variant of the platform, since the node chooses among those. */
    private List<Piece> partsOf(Piece piece, Path file) throws IOException {
        try {
            JsonNode json = Files.size(file) > LARGEST_MANIFEST
                    ? JsonMapper.shared().missingNode()
                    : JsonMapper.shared().readTree(file);
            Stream<JsonNode> descriptors = json.has("manifests")
                    ? json.path("manifests").valueStream().filter(this::suits)
                    : Stream.concat(
                            Stream.of(json.path("config")), json.path("layers").valueStream());
            List<Piece> parts = descriptors
                    .map(descriptor -> descriptor.path("digest").asString("").replaceFirst("^sha256:", ""))
                    .distinct()
                    .map(digest -> piece.with(json.has("manifests") ? Piece.Kind.MANIFEST : Piece.Kind.LAYER, digest))
                    .toList();
            if (parts.isEmpty() || !parts.stream().map(Piece::id).allMatch(Blobs::isDigest)) {
                throw new DeltaException("no image for " + platform);
            }
            return parts;
        } catch (JacksonException e) {
            throw new DeltaException("a manifest that is not JSON");
        }
    }

    private boolean suits(JsonNode entry) {
        JsonNode builtFor = entry.path("platform");
        return builtFor.isMissingNode()
                || platform.equals(builtFor.path("os").asString("") + "/"
                        + builtFor.path("architecture").asString(""));
    }
}
