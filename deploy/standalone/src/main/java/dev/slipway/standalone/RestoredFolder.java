package dev.slipway.standalone;

import dev.slipway.embedded.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * A data folder while a restore fills it. Until that has finished it has a mark, on which {@code up} refuses it and the
 * next restore starts over.
 */
final class RestoredFolder implements AutoCloseable {

    private static final String MARK = "restore.unfinished";
    private static final List<String> WRITTEN = List.of("kafka", "registry", "blobs", "secrets", Installation.FILE);
    private static final Set<String> HARMLESS = Set.of(DataFolder.LOCK, "lost+found");

    private final DataFolder folder;
    private boolean finished;

    private RestoredFolder(DataFolder folder) {
        this.folder = folder;
    }

    /** Throws unless the folder is missing, empty or a restore's that was cut off. */
    static RestoredFolder begin(Path path) throws IOException {
        // Also before the claim, which changes the folder's mode.
        requireEmpty(path);
        var restored = new RestoredFolder(DataFolder.claim(path));
        try {
            requireEmpty(path);
            DurableFile.replace(restored.folder.resolve(MARK), new byte[0]);
            restored.wipe();
            return restored;
        } catch (IOException | RuntimeException e) {
            restored.folder.close();
            throw e;
        }
    }

    static void requireFinished(Path root) {
        if (Files.exists(root.resolve(MARK))) {
            throw new CannotRunException("A restore into " + root + " has not finished. Run `slipway restore` again.");
        }
    }

    Path root() {
        return folder.root();
    }

    void finish() throws IOException {
        finished = true;
        Files.delete(folder.resolve(MARK));
    }

    /** Leaves the folder empty, unless the restore has finished. */
    @Override
    public void close() throws IOException {
        try (folder) {
            if (!finished) {
                wipe();
                Files.delete(folder.resolve(MARK));
            }
        }
    }

    private void wipe() throws IOException {
        for (String name : WRITTEN) {
            FileSystemUtils.deleteRecursively(folder.resolve(name));
        }
    }

    private static void requireEmpty(Path path) throws IOException {
        if (!Files.isDirectory(path) || Files.exists(path.resolve(MARK))) {
            return;
        }
        try (Stream<Path> entries = Files.list(path)) {
            entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> !HARMLESS.contains(name) && !name.startsWith(MARK))
                    .sorted()
                    .findFirst()
                    .ifPresent(name -> {
                        throw new CannotRunException(
                                "Expected %s to be empty and found %s. Nothing was changed; choose another folder with --data."
                                        .formatted(path, name));
                    });
        }
    }
}
