package dev.slipway.node.transfer;

import dev.slipway.node.journal.AvroFile;
import dev.slipway.origin.Range;
import dev.slipway.schemas.cache.Checkpoint;
import dev.slipway.schemas.cache.HeldRange;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file of an unfinished download, and which of its bytes are there. A byte is written once and never again, so what
 * was hashed is what is kept, whatever two sources say about it. Safe for any number of threads.
 *
 * <p>A killed worker leaves the file and its last checkpoint, and loses only the bytes that came after it.
 */
final class Part {

    private static final @Nullable String BOOT_ID = bootId();

    private final Path file;

    /** Not a channel, which any thread's interrupt would close for all. */
    private final RandomAccessFile data;

    private final Ranges held = new Ranges();
    private @Nullable Long total;
    private @Nullable String version;
    private long checkpointed;
    private boolean closed;

    /**
     * Takes up what an earlier download left, if that is safe. Without a digest to catch a mistake, it is safe only if
     * the hub named a version that can be checked, and the machine has not restarted.
     */
    Part(Path file, boolean pinned) throws IOException {
        this.file = file;
        long length = file.toFile().length();
        AvroFile.readIfWhole(checkpointOf(file), Checkpoint.class)
                .filter(saved ->
                        pinned || (saved.getVersion() != null && BOOT_ID != null && BOOT_ID.equals(saved.getBootId())))
                .filter(saved -> saved.getHeld().stream().allMatch(range -> fits(range, length)))
                .filter(saved -> pinned || !isWhole(saved))
                .ifPresent(saved -> {
                    saved.getHeld().forEach(range -> held.add(new Range(range.getStart(), range.getEnd())));
                    total = saved.getTotalBytes();
                    version = saved.getVersion();
                });
        if (held.size() == 0) {
            delete(file);
        }
        this.checkpointed = held.size();
        this.data = new RandomAccessFile(file.toFile(), "rw");
        if (data.length() > held.end()) {
            data.setLength(held.end());
        }
    }

    static void delete(Path file) throws IOException {
        Files.deleteIfExists(checkpointOf(file));
        Files.deleteIfExists(file);
    }

    Path file() {
        return file;
    }

    synchronized long heldBytes() {
        return held.size();
    }

    synchronized Ranges held() {
        return Ranges.of(held.toList());
    }

    synchronized boolean has(long position) {
        return held.nextMissing(position) > position;
    }

    synchronized Optional<Range> firstWithin(Range window) {
        return held.firstWithin(window);
    }

    synchronized @Nullable Long total() {
        return total;
    }

    synchronized @Nullable String version() {
        return version;
    }

    synchronized boolean isComplete() {
        return total != null && held.size() == total;
    }

    /** Whether these bytes can belong to an artifact of that size. */
    synchronized boolean fits(long size) {
        return total == null ? held.end() <= size : total == size;
    }

    synchronized void setTotal(long size) {
        total = size;
        notifyAll();
    }

    synchronized void setVersion(@Nullable String tag) {
        version = tag;
    }

    /** Writes those of the bytes that are not there yet, and returns how many that was. None once it is closed. */
    synchronized long write(long position, byte[] bytes, int count) throws IOException {
        long end = total == null ? position + count : Math.min(position + count, total);
        if (closed || end <= position) {
            return 0;
        }
        long before = held.size();
        for (Range gap : held.gapsWithin(new Range(position, end))) {
            data.seek(gap.start());
            data.write(bytes, (int) (gap.start() - position), (int) gap.length());
            held.add(gap);
        }
        notifyAll();
        return held.size() - before;
    }

    /** Hashes from the front as the bytes arrive, and returns when all have. Empty if it is closed before that. */
    Optional<String> digest() throws IOException, InterruptedException {
        MessageDigest digest = Sha256.begin();
        byte[] buffer = new byte[128 * 1024];
        try (InputStream in = Files.newInputStream(file)) {
            long position = 0;
            for (long ready = awaitBeyond(position); ready > position; ready = awaitBeyond(position)) {
                // Takes the lock, for which the writers compete, once for many reads.
                long until = Math.min(ready, position + 64L * buffer.length);
                while (position < until) {
                    int count = in.read(buffer, 0, (int) Math.min(buffer.length, until - position));
                    if (count < 0) {
                        throw new IOException(file + " is shorter than what was written to it");
                    }
                    digest.update(buffer, 0, count);
                    position += count;
                }
            }
        }
        synchronized (this) {
            return closed ? Optional.empty() : Optional.of(Sha256.finish(digest));
        }
    }

    synchronized void checkpoint() throws IOException {
        if (!closed && held.size() != checkpointed) {
            List<HeldRange> ranges = held.toList().stream()
                    .map(range -> new HeldRange(range.start(), range.end()))
                    .toList();
            AvroFile.writeUnsynced(checkpointOf(file), new Checkpoint(ranges, total, version, BOOT_ID));
            checkpointed = held.size();
        }
    }

    synchronized void close() throws IOException {
        closed = true;
        notifyAll();
        data.close();
    }

    /** The end of the unbroken front, once that is past the position; the position itself if it never will be. */
    private synchronized long awaitBeyond(long position) throws InterruptedException {
        while (!closed && !isComplete() && held.nextMissing(position) == position) {
            wait();
        }
        return closed ? position : held.nextMissing(position);
    }

    private static boolean fits(HeldRange range, long length) {
        return 0 <= range.getStart() && range.getStart() <= range.getEnd() && range.getEnd() <= length;
    }

    /** It would be accepted without one request to show that it is still current. */
    private static boolean isWhole(Checkpoint saved) {
        return saved.getTotalBytes() != null
                && saved.getHeld().equals(List.of(new HeldRange(0L, saved.getTotalBytes())));
    }

    private static Path checkpointOf(Path file) {
        return file.resolveSibling(file.getFileName() + ".avro");
    }

    private static @Nullable String bootId() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        } catch (IOException notLinux) {
            return null;
        }
    }
}
