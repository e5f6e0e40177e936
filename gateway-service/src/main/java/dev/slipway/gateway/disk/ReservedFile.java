package dev.slipway.gateway.disk;

import java.io.IOException;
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
