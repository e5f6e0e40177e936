package dev.slipway.node.driver.container;

import dev.slipway.node.driver.Workspace;
import dev.slipway.node.driver.container.oci.Image;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.transfer.Hold;
import dev.slipway.node.transfer.Lineage;
import dev.slipway.node.transfer.Transfers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps the layers of assigned images in the cache, so that an update cannot evict what its rollback needs, and peers
 * can have them. The links in a workspace say which they are, also to the next worker. Thread-safe.
 */
final class LayerHolds {

    private final Transfers transfers;
    private final Map<GenerationId, List<Hold>> holds = new HashMap<>();

    LayerHolds(Transfers transfers) {
        this.transfers = transfers;
    }

    /** Where {@link Image#layOut} puts the links. */
    static Path layoutIn(Workspace workspace) {
        return workspace.folder().resolve("layout");
    }

    synchronized void take(Workspace workspace) throws IOException {
        if (holds.containsKey(workspace.id()) || !Files.isDirectory(layoutIn(workspace))) {
            return;
        }
        holds.put(
                workspace.id(),
                Image.digestsIn(layoutIn(workspace)).stream()
                        .map(digest -> transfers.hold(digest, Lineage.ofLayers(workspace.id(), Set.of())))
                        .toList());
    }

    synchronized void release(Workspace workspace) {
        holds.getOrDefault(workspace.id(), List.of()).forEach(Hold::close);
        holds.remove(workspace.id());
    }
}
