package dev.slipway.standalone;

import dev.slipway.schemas.topic.ClusterFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Keeps {@code up} from making a new Kafka or registry where one has vanished. The services would refuse it, but it would
 * then be in the way of the one that comes back.
 */
final class UpStores {

    private UpStores() {}

    static Stream<Path> serviceFolders(Path root) {
        return Stream.of("gateway", "orchestrator", "node", "blobs").map(root::resolve);
    }

    static void requirePresent(Path root) throws IOException {
        RestoredFolder.requireFinished(root);
        if (!hasACluster(root)) {
            return;
        }
        Path kafka = root.resolve("kafka");
        Path registry = root.resolve("registry");
        // A first start may have been cut off before it registered anything, so an empty registry is the services' to
        // judge.
        Path missing = isMissingOrEmpty(kafka) ? kafka : Files.isDirectory(registry) ? null : registry;
        if (missing != null) {
            throw new CannotRunException(
                    ("%s is missing or empty, though Slipway has run here. Nothing was changed. Put it back, or restore it"
                                    + " from a backup. To begin again without any environment, move %s away and run"
                                    + " `slipway leave-cluster %s`; volumes stay.")
                            .formatted(missing, missing.equals(kafka) ? registry : kafka, root));
        }
    }

    private static boolean hasACluster(Path root) throws IOException {
        for (Path folder : serviceFolders(root).toList()) {
            if (ClusterFolder.hasJoined(folder)) {
                return true;
            }
        }
        // As 0.1.0 left it.
        Path orchestrator = root.resolve("orchestrator");
        return Files.exists(orchestrator.resolve("last-ran"))
                && Files.notExists(orchestrator.resolve(ClusterFolder.FILE));
    }

    private static boolean isMissingOrEmpty(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return true;
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.allMatch(entry -> entry.endsWith("lost+found"));
        }
    }
}
