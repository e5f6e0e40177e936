package dev.slipway.node.machine;

import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** The folders that an instance keeps from one version to the next, as {@code environment/workload/replica/name}. */
@Component
public final class VolumeStore {

    private final Path root;

    VolumeStore(DataFolder data) throws IOException {
        root = data.folder("volumes");
    }

    /** Makes those that are missing. */
    public synchronized Map<String, Path> open(GenerationId id, Collection<String> names) throws IOException {
        Map<String, Path> folders = new TreeMap<>();
        for (String name : names) {
            folders.put(name, Files.createDirectories(Names.child(folderOf(id), name)));
        }
        return folders;
    }

    /** Where a volume is, or would be. */
    public Path find(GenerationId id, String name) throws IOException {
        return Names.child(folderOf(id), name);
    }

    /** The way out for a volume that holds files which the worker's user may not delete. */
    public interface Reclaimer {
        void reclaim(Path volume) throws IOException, InterruptedException;
    }

    public void purge(GenerationId id, Collection<String> names, Reclaimer reclaimer)
            throws IOException, InterruptedException {
        for (String name : names) {
            Path volume = Names.child(folderOf(id), name);
            try {
                DataFolder.deleteTree(volume);
            } catch (FileSystemException denied) {
                reclaimer.reclaim(volume);
                DataFolder.deleteTree(volume);
            }
        }
        removeEmptyParents(id);
    }

    private synchronized void removeEmptyParents(GenerationId id) {
        Path folder = folderOf(id);
        while (!folder.equals(root) && folder.toFile().delete()) {
            folder = Objects.requireNonNull(folder.getParent());
        }
    }

    private Path folderOf(GenerationId id) {
        return root.resolve(id.environment()).resolve(id.workload()).resolve(Integer.toString(id.replica()));
    }
}
