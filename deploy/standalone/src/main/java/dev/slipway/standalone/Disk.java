package dev.slipway.standalone;

import java.nio.file.Path;
import java.time.Duration;

/** The file system under a data folder, and whether Kafka can work on it. */
record Disk(Path folder) {

    private static final long MIB = 1 << 20;

    /** Enough to stop in order, if others do not take it first. */
    private static final long FULL = 32 * MIB;

    /** So far above {@link #FULL} that starting does not use the difference up. */
    private static final long ROOM = 96 * MIB;

    private static final Duration PAUSE = Duration.ofMillis(250);

    boolean isFull() {
        return free() < FULL;
    }

    boolean hasRoom() {
        return free() >= ROOM;
    }

    void awaitRoom() throws InterruptedException {
        while (!hasRoom()) {
            Thread.sleep(PAUSE.toMillis());
        }
    }

    /** As the end of a sentence. */
    String describe() {
        return "the disk of %s is full, with %d MiB free of the %d MiB that it waits for"
                .formatted(folder, free() / MIB, ROOM / MIB);
    }

    private long free() {
        return folder.toFile().getUsableSpace();
    }
}
