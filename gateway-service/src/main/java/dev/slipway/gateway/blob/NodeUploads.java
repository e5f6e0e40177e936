package dev.slipway.gateway.blob;

import dev.slipway.gateway.http.Digests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.stereotype.Component;

/**
 * Which linked nodes have sent each blob's bytes, and so have shown that they had it. Kept as empty files beside the
 * blob's {@link Uploaders}, and expires with those.
 */
@Component
public final class NodeUploads {

    private final Uploaders uploaders;

    NodeUploads(Uploaders uploaders) {
        this.uploaders = uploaders;
    }

    public boolean include(String node, String digest) {
        return Blobs.isDigest(digest) && Files.exists(markOf(node, digest));
    }

    void add(String node, String digest) throws IOException {
        Files.createDirectories(uploaders.folderOf(digest));
        Files.write(markOf(node, digest), new byte[0]);
    }

    private Path markOf(String node, String digest) {
        return uploaders.folderOf(digest).resolve("node-" + Digests.of(node));
    }
}
