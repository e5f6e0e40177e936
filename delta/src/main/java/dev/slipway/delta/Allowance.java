package dev.slipway.delta;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;

/** The time and the disk that making or applying one delta may take. Its memory is bounded by the format. For one thread. */
public final class Allowance {
    private static final long STEP = 8 << 20;

    /** How many times its size a file may take once all that is in it has been decompressed. Zeros take no room. */
    private static final int EXPANSION = 32;

    /** Who decides whether there is room. */
    public interface Disk {
        /** Throws unless so many more bytes may be written. */
        void makeRoom(long bytes) throws IOException;
    }

    private final Path folder;
    private final Disk disk;
    private final long deadline;
    private final long mostBytes;
    private long taken;
    private long roomUntil;

    /**
     * @param folder for files that lose their names as they are opened
     * @param fileBytes the sizes of the base and the target together
     */
    public Allowance(Path folder, Disk disk, Duration time, long fileBytes) {
        this.folder = folder;
        this.disk = disk;
        deadline = System.nanoTime() + time.toNanos();
        mostBytes = EXPANSION * fileBytes + STEP;
    }

    Path folder() {
        return folder;
    }

    void checkTime() throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException();
        } else if (System.nanoTime() - deadline > 0) {
            throw new DeltaException("that it takes too long");
        }
    }

    void take(long bytes) throws IOException {
        checkTime();
        taken += bytes;
        if (taken > mostBytes) {
            throw new DeltaException("that it takes too much disk");
        } else if (taken > roomUntil) {
            disk.makeRoom(taken - roomUntil + STEP);
            roomUntil = taken + STEP;
        }
    }
}
