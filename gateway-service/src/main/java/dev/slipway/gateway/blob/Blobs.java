package dev.slipway.gateway.blob;

import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Bodies;
import dev.slipway.gateway.http.Digests;
import dev.slipway.gateway.plan.Fault;
import dev.slipway.gateway.settings.GatewaySettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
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

    private final Path folder;
    private final long maxBytes;
    private final Duration expiry;
    private final Clock clock;

    Blobs(GatewaySettings settings, Clock clock) throws IOException {
        this.folder = Files.createDirectories(settings.blobFolder());
        if (!Files.isWritable(folder)) {
            log.warn("Uploads will fail, since this gateway may not write to {}", folder);
        }
        this.maxBytes = settings.limits().blobSize().toBytes();
        this.expiry = settings.blobExpiry();
        this.clock = clock;
    }

    static boolean isDigest(String text) {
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

    Optional<Path> find(String digest) {
        return Optional.of(folder.resolve(digest)).filter(Files::isRegularFile);
    }

    /**
     * Returns the size. A crash leaves a partial file behind, which expires like a blob.
     *
     * @param announcedBytes negative if the size is not known beforehand
     */
    long put(String digest, InputStream content, long announcedBytes) throws IOException {
        if (announcedBytes > maxBytes) {
            throw ApiException.tooLarge("blob", maxBytes);
        }
        Path partial = folder.resolve(PARTIAL + UUID.randomUUID());
        try {
            long size = receive(digest, content, partial);
            Files.move(partial, folder.resolve(digest), StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel names = FileChannel.open(folder)) {
                names.force(true);
            }
            return size;
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Deletes what has not been wanted for the time to expiry. Files that it did not put there are left alone. */
    void expire(Set<String> inUse) throws IOException {
        inUse.forEach(this::keep);
        Instant oldest = clock.instant().minus(expiry);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                boolean unused = name.startsWith(PARTIAL) || (isDigest(name) && !inUse.contains(name));
                if (unused && file.toFile().lastModified() < oldest.toEpochMilli()) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private long receive(String digest, InputStream content, Path partial) throws IOException {
        MessageDigest seen = Digests.start();
        byte[] buffer = new byte[64 << 10];
        long size = 0;
        try (FileChannel file = FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            OutputStream out = Channels.newOutputStream(file);
            for (int count = fill(buffer, content); count > 0; count = fill(buffer, content)) {
                size += count;
                if (size > maxBytes) {
                    throw ApiException.tooLarge("blob", maxBytes);
                }
                seen.update(buffer, 0, count);
                out.write(buffer, 0, count);
            }
            String found = Digests.finish(seen);
            if (!found.equals(digest)) {
                String message = "expected content with the digest " + digest + " and found " + found;
                throw ApiException.invalid("upload", List.of(new Fault("digest", null, message)));
            }
            file.force(true);
        }
        return size;
    }

    private static int fill(byte[] buffer, InputStream content) {
        try {
            return content.readNBytes(buffer, 0, buffer.length);
        } catch (IOException e) {
            throw Bodies.cutShort();
        }
    }
}
