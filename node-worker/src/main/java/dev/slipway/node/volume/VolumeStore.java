package dev.slipway.node.volume;

import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.machine.Names;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/**
 * The folders that an instance keeps from one version to the next, as {@code environment/workload/replica/name}. One
 * that has been seen on a disk of its own has a file {@code name.mounted} beside it, by which the mount point of a disk
 * that is away is told from a volume that is merely empty.
 */
@Component
public final class VolumeStore {

    private static final String MOUNTED = ".mounted";
    private static final Pattern REPLICA = Pattern.compile("\\d{1,9}");

    private final Path root;

    VolumeStore(DataFolder data) throws IOException {
        root = data.folder("volumes");
    }

    /** Makes only those that are new. */
    public synchronized Map<String, Path> open(GenerationId id, Collection<String> names, Collection<String> newOnes)
            throws IOException {
        Map<String, Path> folders = new TreeMap<>();
        for (String name : names) {
            VolumeId volume = VolumeId.of(id, name);
            Path folder = find(volume);
            if (newOnes.contains(name) && !Files.isDirectory(folder)) {
                if (Files.isSymbolicLink(folder)) {
                    Files.delete(folder);
                }
                Files.createDirectories(folder);
            }
            if (isOnOwnDisk(folder)) {
                noteOwnDisk(volume);
            } else if (newOnes.contains(name) || !isEmpty(folder)) {
                Files.deleteIfExists(markOf(folder));
            }
            folders.put(name, folder);
        }
        return folders;
    }

    /** Brings a replica's volumes over from the name that its workload had, unless that has been done. */
    public synchronized void takeOver(GenerationId id, String formerWorkload) throws IOException {
        Path former =
                Names.child(root.resolve(id.environment()), formerWorkload).resolve(Integer.toString(id.replica()));
        Path own = folderOf(id.environment(), id.workload(), id.replica());
        if (Files.isDirectory(former) && Files.notExists(own)) {
            Files.createDirectories(Objects.requireNonNull(own.getParent()));
            Files.move(former, own, StandardCopyOption.ATOMIC_MOVE);
            removeEmptyParents(new GenerationId(id.environment(), formerWorkload, id.replica(), id.number()));
        }
    }

    /** Where a volume is, or would be. */
    public Path find(GenerationId id, String name) throws IOException {
        return find(VolumeId.of(id, name));
    }

    public boolean isMissing(GenerationId id, String name) {
        return isMissing(VolumeId.of(id, name));
    }

    /** Whether it is an empty folder and not missing, or is absent and yet to be made. In doubt it holds something. */
    public boolean holdsNothing(GenerationId id, String name, boolean yetToBeMade) {
        try {
            Path folder = find(id, name);
            return Files.notExists(folder, LinkOption.NOFOLLOW_LINKS)
                    ? yetToBeMade
                    : !isMissing(id, name) && isEmpty(folder);
        } catch (IOException e) {
            return false;
        }
    }

    Path find(VolumeId volume) throws IOException {
        return Names.child(folderOf(volume.environment(), volume.workload(), volume.replica()), volume.name());
    }

    boolean isMissing(VolumeId volume) {
        try {
            Path folder = find(volume);
            return !Files.isDirectory(folder)
                    || (Files.exists(markOf(folder)) && !isOnOwnDisk(folder) && isEmpty(folder));
        } catch (IOException e) {
            return true;
        }
    }

    synchronized void noteOwnDisk(VolumeId volume) throws IOException {
        Path folder = find(volume);
        if (isOnOwnDisk(folder) && !Files.exists(markOf(folder))) {
            Files.createFile(markOf(folder));
        }
    }

    /** Those that are on the disk now. */
    List<VolumeId> list() {
        List<VolumeId> volumes = new ArrayList<>();
        for (String environment : foldersIn(root)) {
            for (String workload : foldersIn(root.resolve(environment))) {
                foldersIn(root.resolve(environment).resolve(workload)).stream()
                        .filter(REPLICA.asMatchPredicate())
                        .map(Integer::valueOf)
                        .forEach(replica -> foldersIn(folderOf(environment, workload, replica))
                                .forEach(name -> volumes.add(new VolumeId(environment, workload, replica, name))));
            }
        }
        return volumes;
    }

    /** The way out for a volume that holds files which the worker's user may not delete. */
    public interface Reclaimer {
        void reclaim(Path volume) throws IOException, InterruptedException;
    }

    public void purge(GenerationId id, Collection<String> names, Reclaimer reclaimer)
            throws IOException, InterruptedException {
        for (String name : names) {
            Path volume = find(id, name);
            try {
                DataFolder.deleteTree(volume);
            } catch (FileSystemException denied) {
                reclaimer.reclaim(volume);
                DataFolder.deleteTree(volume);
            }
            Files.deleteIfExists(markOf(volume));
        }
        removeEmptyParents(id);
    }

    private synchronized void removeEmptyParents(GenerationId id) {
        Path folder = folderOf(id.environment(), id.workload(), id.replica());
        while (!folder.equals(root) && (folder.toFile().delete() || Files.notExists(folder))) {
            folder = Objects.requireNonNull(folder.getParent());
        }
    }

    private Path folderOf(String environment, String workload, int replica) {
        return root.resolve(environment).resolve(workload).resolve(Integer.toString(replica));
    }

    private static Path markOf(Path volume) {
        return volume.resolveSibling(volume.getFileName() + MOUNTED);
    }

    private static boolean isOnOwnDisk(Path volume) throws IOException {
        return !Files.getAttribute(volume, "unix:dev")
                .equals(Files.getAttribute(Objects.requireNonNull(volume.getParent()), "unix:dev"));
    }

    /** One that the worker may not read belongs to a container's user, so something has run on it. */
    private static boolean isEmpty(Path folder) {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            return !children.iterator().hasNext();
        } catch (IOException | DirectoryIteratorException unreadable) {
            return false;
        }
    }

    private static List<String> foldersIn(Path folder) {
        String[] names = folder.toFile().list((parent, name) -> Files.isDirectory(folder.resolve(name)));
        return names == null ? List.of() : List.of(names);
    }
}
