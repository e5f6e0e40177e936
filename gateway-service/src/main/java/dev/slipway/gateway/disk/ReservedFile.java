package dev.slipway.gateway.disk;

import dev.slipway.gateway.http.ApiException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that grows only as far as a {@link DiskReserve} lets it. */
public final class ReservedFile implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(ReservedFile.class);

    private final DiskReserve.Claim claim;
    private final FileChannel channel;

    /** Takes the claim over, also if it throws. */
    public ReservedFile(DiskReserve.Claim claim, Path path, OpenOption... options) throws IOException {
        this.claim = claim;
        try {
            channel = FileChannel.open(path, options);
        } catch (IOException e) {
            claim.close();
            throw e;
        }
    }

    public void write(ByteBuffer piece) throws IOException {
        claim.spend(piece.remaining());
        while (piece.hasRemaining()) {
            channel.write(piece);
        }
    }

    /** Closing it closes the file. It throws only unchecked exceptions, and a 413 past the limit. */
    public OutputStream asStream(long limit) {
        return new OutputStream() {
            private long written;

            @Override
            public void write(int value) {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                written += length;
                if (written > limit) {
                    throw ApiException.tooLarge("file", limit);
                }
                try {
                    ReservedFile.this.write(ByteBuffer.wrap(bytes, offset, length));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public void close() {
                ReservedFile.this.close();
            }
        };
    }

    public byte[] readBack(int bytes) throws IOException {
        return Channels.newInputStream(channel.position(0)).readNBytes(bytes);
    }

    public void force() throws IOException {
        channel.force(true);
    }

    @Override
    public void close() {
        try (claim) {
            channel.close();
        } catch (IOException e) {
            log.warn("Could not close a file: {}", e.toString());
        }
    }
}
