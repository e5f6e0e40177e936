package dev.slipway.delta;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Files that can be had again, of which those that were used longest ago give way. They take at most half of the room that the disk
 * has for them. Several processes may share it, and a file may go at any time.
 */
public final class BoundedFolder {
    private static final Duration LONGEST_UNUSED = Duration.ofDays(60);
    private static final long SMALLEST_ON_DISK = 4096;

    private final Path folder;
    private final long capacity;

    public BoundedFolder(Path folder, long capacity) {
        this.folder = folder;
        this.capacity = capacity;
    }

    public long capacity() {
        return capacity;
    }

    /** It counts as used. */
    public Optional<Path> find(String name) {
        Path file = folder.resolve(name);
        // A process of another user may read it, and yet not set its time.
        return Optional.of(file)
                .filter(found -> found.toFile().setLastModified(System.currentTimeMillis()) || Files.exists(found));
    }

    public Optional<String> read(String name) {
        try {
            Optional<Path> file = find(name);
            return file.isPresent() ? Optional.of(Files.readString(file.get())) : Optional.empty();
        } catch (IOException gone) {
            return Optional.empty();
        }
    }

    /** A name for a file that is yet to be written. The caller deletes it, unless it {@linkplain #keep keeps} it. */
    public Path draft() throws IOException {
        return path().resolve("draft-" + UUID.randomUUID());
    }

    public Path keep(Path draft, String name) throws IOException {
        Path file = Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        trim();
        return file;
    }

    public void write(String name, String text) throws IOException {
        keep(Files.writeString(draft(), text), name);
    }

    /** Makes it, if it is not there. */
    public Path path() throws IOException {
        return Files.createDirectories(folder);
    }

    public synchronized void trim() throws IOException {
        record Entry(File file, long usedAt, long size) {}
        List<Entry> oldestFirst = Stream.ofNullable(folder.toFile().listFiles())
                .flatMap(Stream::of)
                .map(file -> new Entry(file, file.lastModified(), Math.max(SMALLEST_ON_DISK, file.length())))
                .sorted(Comparator.comparingLong(Entry::usedAt))
                .toList();
        long total = oldestFirst.stream().mapToLong(Entry::size).sum();
        long allowed = Math.min(capacity, (total + folder.toFile().getUsableSpace()) / 2);
        for (Entry entry : oldestFirst) {
            if (total > allowed || entry.usedAt < System.currentTimeMillis() - LONGEST_UNUSED.toMillis()) {
                Files.deleteIfExists(entry.file.toPath());
                total -= entry.size;
            }
        }
    }
}
