package dev.slipway.gateway.blob;

import dev.slipway.gateway.access.Quota;
import dev.slipway.gateway.body.BodySink;
import dev.slipway.gateway.disk.DiskReserve;
import dev.slipway.gateway.disk.ReservedFile;
import dev.slipway.gateway.http.ApiException;
import dev.slipway.gateway.http.Digests;
import dev.slipway.model.Fault;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A blob on its way into the folder. Unless it is committed, closing it deletes what has come. */
public final class Upload implements BodySink {

    private static final Logger log = LoggerFactory.getLogger(Upload.class);

    private final Path partial;
    private final long maxBytes;
    private final Quota.Place place;
    private final ReservedFile file;
    private final MessageDigest seen = Digests.start();
    private long size;

    Upload(Path partial, long maxBytes, Quota.Place place, DiskReserve.Claim room) throws IOException {
        this.partial = partial;
        this.maxBytes = maxBytes;
        this.place = place;
        file = new ReservedFile(room, partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    @Override
    public Duration timeout() {
        return Duration.ZERO;
    }

    @Override
    public void write(ByteBuffer piece) throws IOException {
        size += piece.remaining();
        if (size > maxBytes) {
            throw ApiException.tooLarge("blob", maxBytes);
        }
        seen.update(piece.duplicate());
        file.write(piece);
    }

    /** For content that the gateway works out. Closing the stream does nothing. */
    public OutputStream asStream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                Upload.this.write(ByteBuffer.wrap(bytes, offset, length));
            }
        };
    }

    /** For a body that is to become no blob. */
    public void moveTo(Path other) throws IOException {
        file.close();
        Files.move(partial, other);
    }

    /** Makes it the blob with this digest, and returns its size. Throws a 422 if it has another. */
    public long commit(String digest) throws IOException {
        String found = Digests.finish(seen);
        if (!found.equals(digest)) {
            String message = "expected content with the digest " + digest + " and found " + found;
            throw ApiException.invalid("upload", List.of(new Fault("digest", null, message)));
        }
        file.force();
        file.close();
        Files.move(partial, partial.resolveSibling(digest), StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel names = FileChannel.open(partial.getParent())) {
            names.force(true);
        }
        return size;
    }

    @Override
    public void close() {
        try (place) {
            file.close();
            Files.deleteIfExists(partial);
        } catch (IOException e) {
            log.warn("Could not delete {}, which is left to expire: {}", partial, e.toString());
        }
    }
}
