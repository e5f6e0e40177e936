package dev.slipway.standalone.backup;

import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/**
 * The file through which a backup asks {@code up} to pause its orchestrator. The system ends a lock with its process, so
 * a backup that is killed holds nothing up. One byte keeps backups apart; the other is the request, which {@code up}
 * locks for an instant whenever it looks.
 */
final class BackupLock implements AutoCloseable {

    private static final long ONE_BACKUP = 0;
    private static final long PAUSE = 1;
    private static final Duration RETRY = Duration.ofMillis(10);

    private final FileChannel channel;

    BackupLock(Path dataFolder) throws IOException {
        channel = FileChannel.open(
                dataFolder.resolve("backup.lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE);
    }

    /** Until this is closed. Throws if another backup is running. */
    void claim() throws IOException {
        if (channel.tryLock(ONE_BACKUP, 1, false) == null) {
            throw new CannotRunException("Another backup of this folder is running.");
        }
    }

    /** Until the lock is released. */
    FileLock askForPause() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + KafkaClient.TIMEOUT.toNanos();
        while (System.nanoTime() - deadline < 0) {
            FileLock lock = channel.tryLock(PAUSE, 1, false);
            if (lock != null) {
                return lock;
            }
            Thread.sleep(RETRY.toMillis());
        }
        throw new CannotRunException("`slipway up` does not let go of backup.lock, so no backup was made.");
    }

    boolean isPauseAskedFor() throws IOException {
        try (FileLock look = channel.tryLock(PAUSE, 1, true)) {
            return look == null;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
