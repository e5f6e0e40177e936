package dev.slipway.gateway.disk;

import dev.slipway.gateway.http.ApiException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.springframework.http.HttpStatus;

/**
 * Keeps a part of a disk free, for Kafka and the journals that may share it. What has been promised to files that are
 * still being written counts as used. Safe for many threads.
 */
public final class DiskReserve {

    /** How much a claim writes before it looks at the disk again, which others may be filling. */
    private static final long STEP = 1 << 20;

    private final LongSupplier usableBytes;
    private final long keepFree;
    private long promised;

    public DiskReserve(Path folder, long keepFree) {
        this(folder.toFile()::getUsableSpace, keepFree);
    }

    DiskReserve(LongSupplier usableBytes, long keepFree) {
        this.usableBytes = usableBytes;
        this.keepFree = keepFree;
    }

    /**
     * Throws a 507 unless there is room.
     *
     * @param bytes negative if the size is not known, so that room is claimed as the file grows
     */
    public Claim claim(long bytes) {
        var claim = new Claim();
        claim.renew(bytes < 0 ? STEP : bytes);
        return claim;
    }

    private static String mebibytes(long bytes) {
        return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
    }

    /** The room for one file. Closing it gives back what was not written. */
    public final class Claim implements AutoCloseable {

        private long left;
        private long sinceLastLook;

        private Claim() {}

        /** To be called before each write. Throws a 507 if the rest of the file no longer fits. */
        public void spend(int bytes) {
            synchronized (DiskReserve.this) {
                if (bytes > left) {
                    renew(Math.max(bytes, STEP));
                } else if (sinceLastLook >= STEP) {
                    renew(left);
                }
                left -= bytes;
                promised -= bytes;
                sinceLastLook += bytes;
            }
        }

        @Override
        public void close() {
            synchronized (DiskReserve.this) {
                promised -= left;
                left = 0;
            }
        }

        private void renew(long bytes) {
            synchronized (DiskReserve.this) {
                close();
                long usable = usableBytes.getAsLong();
                if (bytes > usable - keepFree - promised) {
                    throw noRoom(bytes, usable);
                }
                left = bytes;
                promised += bytes;
                sinceLastLook = 0;
            }
        }

        private ApiException noRoom(long bytes, long usable) {
            String others = promised == 0 ? "" : ", and uploads under way need " + mebibytes(promised);
            return new ApiException(
                    HttpStatus.INSUFFICIENT_STORAGE,
                    "The gateway's disk has no room for another %s. Of the %s that are free, %s are kept in reserve%s."
                            .formatted(mebibytes(bytes), mebibytes(usable), mebibytes(keepFree), others));
        }
    }
}
