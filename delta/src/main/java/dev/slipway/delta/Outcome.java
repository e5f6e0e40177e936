package dev.slipway.delta;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * What a delta says that it gives. It is the delta's header.
 *
 * @param exact whether that is the file itself. Otherwise it is the content of a file whose compression cannot be reproduced, and only
 *     the delta's maker vouches that the two belong together
 */
public record Outcome(boolean exact, long size, String sha256) {
    private static final long MAGIC =
            ByteBuffer.wrap("SLIPDLT1".getBytes(US_ASCII)).getLong();
    private static final int DIGEST_BYTES = 32;

    static Outcome read(DataInput in) throws IOException {
        if (in.readLong() != MAGIC) {
            throw new DeltaException("a file of another kind, or of a later release");
        }
        boolean exact = in.readBoolean();
        long size = in.readLong();
        byte[] digest = new byte[DIGEST_BYTES];
        in.readFully(digest);
        return new Outcome(exact, size, HexFormat.of().formatHex(digest));
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(MAGIC);
        out.writeBoolean(exact);
        out.writeLong(size);
        out.write(HexFormat.of().parseHex(sha256));
    }
}
