package dev.slipway.node.driver.container.oci;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.status.ErrorCode;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.node.ObjectNode;

/** A whole image for this node's platform, verified. It stays in the cache until this is closed. */
public final class Image implements AutoCloseable {

    private static final String MANIFEST = "manifest.json";
    private static final String OCI = "application/vnd.oci.image.";

    private final CachedArtifact manifest;
    private final CachedArtifact config;
    private final List<CachedArtifact> layers;
    private final List<Hold> holds;

    Image(CachedArtifact manifest, CachedArtifact config, List<CachedArtifact> layers, List<Hold> holds) {
        this.manifest = manifest;
        this.config = config;
        this.layers = layers;
        this.holds = holds;
    }

    /** An image whose one layer is this plain tar, which it takes over. It has no entrypoint. */
    public static Image ofRoot(CachedArtifact tar, Transfers transfers, Path scratch)
            throws StepFailure, IOException, InterruptedException {
        List<Hold> holds = new ArrayList<>(List.of(tar));
        try {
            Platform platform = Platform.ofNode(System.getProperty("os.arch"));
            CachedArtifact config = store(
                    transfers,
                    scratch,
                    Map.of(
                            "os", platform.os(),
                            "architecture", platform.architecture(),
                            "rootfs", Map.of("type", "layers", "diff_ids", List.of("sha256:" + tar.sha256()))));
            holds.add(config);
            CachedArtifact manifest = store(
                    transfers,
                    scratch,
                    Map.of(
                            "schemaVersion",
                            2,
                            "mediaType",
                            OCI + "manifest.v1+json",
                            "config",
                            descriptor("config.v1+json", config),
                            "layers",
                            List.of(descriptor("layer.v1.tar", tar))));
            holds.add(manifest);
            var image = new Image(manifest, config, List.of(tar), List.copyOf(holds));
            holds.clear();
            return image;
        } finally {
            holds.forEach(Hold::close);
        }
    }

    /** Takes apart, and closes, a tar of the manifest and of the blobs that it names. */
    public static Image ofBuild(CachedArtifact built, Transfers transfers, Path scratch)
            throws StepFailure, IOException, InterruptedException {
        Map<String, CachedArtifact> parts = new HashMap<>();
        try (built;
                var tar = new TarArchiveInputStream(new BufferedInputStream(Files.newInputStream(built.file())))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                if (parts.size() > Manifest.MAX_LAYERS + 2 || entry.isSparse()) {
                    throw notBuilt();
                }
                Files.copy(tar, scratch.resolve("part"), StandardCopyOption.REPLACE_EXISTING);
                CachedArtifact part = transfers.store(scratch.resolve("part"));
                Optional.ofNullable(parts.put(entry.getName().equals(MANIFEST) ? MANIFEST : part.sha256(), part))
                        .ifPresent(Hold::close);
            }
            Manifest manifest = Manifest.read(partOf(parts, MANIFEST).file());
            List<CachedArtifact> layers = new ArrayList<>();
            for (Blob layer : manifest.layers()) {
                layers.add(partOf(parts, layer.sha256()));
            }
            var image = new Image(
                    partOf(parts, MANIFEST),
                    partOf(parts, manifest.config().sha256()),
                    layers,
                    List.copyOf(parts.values()));
            parts.clear();
            return image;
        } finally {
            parts.values().forEach(Hold::close);
        }
    }

    private static CachedArtifact partOf(Map<String, CachedArtifact> parts, String name) throws StepFailure {
        return Optional.ofNullable(parts.get(name)).orElseThrow(Image::notBuilt);
    }

    private static StepFailure notBuilt() {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected an image that a node has built and found other bytes");
    }

    /** The digest of its configuration, by which container engines know it. */
    public String id() {
        return config.sha256();
    }

    /** For {@link ImageConfig#read}. */
    public Path configFile() {
        return config.file();
    }

    /** Makes a new folder of links into the cache, in the layout of Podman's {@code dir:} transport. */
    public void layOut(Path folder) throws IOException {
        Files.createDirectory(folder);
        for (CachedArtifact blob :
                Stream.concat(Stream.of(manifest, config), layers.stream()).toList()) {
            Files.deleteIfExists(folder.resolve(blob.storedSha256()));
            Files.createSymbolicLink(folder.resolve(blob.storedSha256()), blob.file());
        }
        Files.write(
                folder.resolve(MANIFEST),
                layers.stream().anyMatch(CachedArtifact::isRecompressed)
                        ? manifestAsStored()
                        : Files.readAllBytes(manifest.file()));
    }

    /** Of all that a folder from {@link #layOut} links to. */
    public static List<String> digestsIn(Path folder) throws IOException {
        List<String> digests = new ArrayList<>();
        try (DirectoryStream<Path> links = Files.newDirectoryStream(folder, Files::isSymbolicLink)) {
            for (Path link : links) {
                digests.add(String.valueOf(Files.readSymbolicLink(link).getFileName()));
            }
        }
        return digests;
    }

    @Override
    public void close() {
        holds.forEach(Hold::close);
    }

    /** The image stays the same, since its configuration names its layers by their content. */
    private byte[] manifestAsStored() {
        JsonNode json = Documents.JSON.readTree(manifest.file());
        for (JsonNode entry : json.path("layers")) {
            for (CachedArtifact layer : layers) {
                if (layer.isRecompressed()
                        && entry instanceof ObjectNode descriptor
                        && entry.path("digest").asString("").equals("sha256:" + layer.sha256())) {
                    descriptor
                            .put("digest", "sha256:" + layer.storedSha256())
                            .put("size", layer.size())
                            .put(
                                    "mediaType",
                                    entry.path("mediaType").asString("").replace("zstd", "gzip"))
                            .remove("annotations");
                }
            }
        }
        return Documents.JSON.writeValueAsBytes(json);
    }

    private static Map<String, Object> descriptor(String type, CachedArtifact blob) {
        return Map.of("mediaType", OCI + type, "digest", "sha256:" + blob.sha256(), "size", blob.size());
    }

    /** Sorted, so that the same root is always the same image. */
    private static CachedArtifact store(Transfers transfers, Path scratch, Map<String, Object> document)
            throws StepFailure, IOException, InterruptedException {
        byte[] json = Documents.JSON
                .writer()
                .with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writeValueAsBytes(document);
        return transfers.store(Files.write(scratch.resolve("document.json"), json));
    }
}
