package dev.slipway.gateway.blob;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.disk.DiskReserve;
import dev.slipway.gateway.disk.ReservedFile;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Limit;
import dev.slipway.gateway.settings.GatewaySettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The folder of blobs, which all gateways share. A file is named by its digest, and gets that name only once it is whole,
 * verified and on disk. Its modification time is when it was last wanted.
 */
@Component
public final class Blobs {

    private static final Logger log = LoggerFactory.getLogger(Blobs.class);
    private static final Pattern DIGEST = Pattern.compile("[0-9a-f]{64}");
    private static final String PARTIAL = "upload-";

    /** An upload that is silent for a minute is cut off, so a partial file this old is what a crash has left. */
    private static final Duration PARTIAL_EXPIRY = Duration.ofMinutes(15);

    private final Path folder;
    private final long maxBytes;
    private final Duration expiry;
    private final Clock clock;
    private final Quota uploads;
    private final DiskReserve disk;

    Blobs(GatewaySettings settings, Clock clock) throws IOException {
        this.folder = Files.createDirectories(settings.blobFolder());
        if (!Files.isWritable(folder)) {
            log.warn("Uploads will fail, since this gateway may not write to {}", folder);
        }
        this.maxBytes = settings.limits().blobSize().toBytes();
        this.expiry = settings.blobExpiry();
        this.clock = clock;
        uploads = new Quota(
                "uploads at once",
                new Quota.Bound(Limit.UPLOADS, settings.limits().uploads()),
                new Quota.Bound(Limit.UPLOADS_PER_TOKEN, settings.limits().uploadsPerToken()));
        disk = new DiskReserve(folder, settings.keepFree().toBytes());
    }

    /** Throws a 400 unless it is one, in either case. */
    public static String digest(String hex) {
        String digest = hex.toLowerCase(Locale.ROOT);
        if (!isDigest(digest)) {
            throw ApiException.badParameter("digest", "expected 64 hex digits and found '" + hex + "'");
        }
        return digest;
    }

    public static boolean isDigest(String text) {
        return DIGEST.matcher(text).matches();
    }

    /** Whether the blob is there. If so, its time to expiry starts over. */
    public boolean keep(String digest) {
        try {
            if (!isDigest(digest)) {
                return false;
            }
            Files.setLastModifiedTime(folder.resolve(digest), FileTime.from(clock.instant()));
            return true;
        } catch (IOException e) {
            // A gateway that runs as another user may read the file and yet not set its time.
            return Files.exists(folder.resolve(digest));
        }
    }

    /** Whether it begins as a gzipped tar does. */
    public boolean isAnArchive(String digest) {
        try (InputStream file = Files.newInputStream(folder.resolve(digest));
                var tar = new TarArchiveInputStream(new GZIPInputStream(file))) {
            return tar.getNextEntry() != null;
        } catch (IOException e) {
            return false;
        }
    }

    public Optional<Path> find(String digest) {
        return Optional.of(folder.resolve(digest)).filter(Files::isRegularFile);
    }

    /**
     * Throws unless the blob is within the limits and fits on the disk. A crash leaves a partial file, which expires.
     *
     * @param announcedBytes negative if the size is not known beforehand
     */
    public Upload begin(Caller caller, long announcedBytes) throws IOException {
        if (announcedBytes > maxBytes) {
            throw ApiException.tooLarge("blob", maxBytes);
        }
        Quota.Place place = uploads.take(caller);
        try {
            return new Upload(folder.resolve(PARTIAL + UUID.randomUUID()), maxBytes, place, disk.claim(announcedBytes));
        } catch (IOException | RuntimeException e) {
            place.close();
            throw e;
        }
    }

    /** Throws a 507 unless so many bytes fit on the disk now. */
    public void requireRoom(long bytes) {
        disk.claim(bytes).close();
    }

    /** For a file beside the blobs. A write that would pass the limit or the disk's reserve is refused as an upload's is. */
    public OutputStream write(Path file, long limit) throws IOException {
        return new ReservedFile(disk.claim(-1), file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)
                .asStream(limit);
    }

    /** Deletes what has not been wanted for the time to expiry. Files that it did not put there are left alone. */
    void expire(Set<String> inUse) throws IOException {
        inUse.forEach(this::keep);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                boolean unused = name.startsWith(PARTIAL) || (isDigest(name) && !inUse.contains(name));
                Instant oldest = clock.instant().minus(name.startsWith(PARTIAL) ? PARTIAL_EXPIRY : expiry);
                if (unused && file.toFile().lastModified() < oldest.toEpochMilli()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
