package dev.slipway.node.driver.container.oci;

import dev.slipway.node.transfer.CachedArtifact;
import dev.slipway.node.transfer.Hold;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A whole image for this node's platform, verified. It stays in the cache until this is closed. */
public final class Image implements AutoCloseable {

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
        Files.createSymbolicLink(folder.resolve("manifest.json"), manifest.file());
        for (CachedArtifact blob :
                Stream.concat(Stream.of(config), layers.stream()).toList()) {
            Files.deleteIfExists(folder.resolve(blob.sha256()));
            Files.createSymbolicLink(folder.resolve(blob.sha256()), blob.file());
        }
    }

    /** Of all that a folder from {@link #layOut} links to. */
    public static List<String> digestsIn(Path folder) throws IOException {
        List<String> digests = new ArrayList<>();
        try (DirectoryStream<Path> links = Files.newDirectoryStream(folder)) {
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
}
