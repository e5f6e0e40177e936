package dev.slipway.delta;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The format of what follows a delta's header. A segment is two blocks: its script, and the new bytes that the script uses.
 *
 * <p>A script is numbers. First come the streams of the base to inflate, then the stretches of the base that are the dictionary of the
 * new bytes, and then the steps.
 */
final class Segment {
    static final int MOST_SCRIPT = 512 << 10;
    static final int MOST_NEW_BYTES = 2 << 20;
    static final int MOST_DICTIONARY = 6 << 20;

    /** How many streams may be inside each other. An entry of a JAR in a WAR in a tar.gz is the third. */
    static final int DEEPEST = 5;

    /** Zeros, without which zstd might take a dictionary for one in its own format. */
    static final int DICTIONARY_PREFIX = 8;

    /** A dictionary and the new bytes together. */
    private static final int WINDOW_LOG = 23;

    private static final int STEP_BITS = 2;

    /** Each is written as one number, with its argument. */
    enum Step {
        /** So many of the new bytes. */
        NEW(0),
        /** So many bytes of the base. Another number says how far from where the last step at this depth left off. */
        COPY(1),
        /** What follows is deflated at this level. */
        BEGIN(2),
        END(3);

        private static final List<Step> ALL = List.of(values());

        private final int code;

        Step(int code) {
            this.code = code;
        }

        long with(long argument) {
            return (argument << STEP_BITS) | code;
        }

        static Step of(long number) {
            return ALL.get((int) (number & ((1 << STEP_BITS) - 1)));
        }

        static long argumentOf(long number) {
            return number >>> STEP_BITS;
        }
    }

    private Segment() {}

    /** Seven bits to a byte, after the sign has been moved to the end. */
    static void writeNumber(long number, ByteArrayOutputStream script) {
        long rest = (number << 1) ^ (number >> 63);
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            script.write((int) rest | 0x80);
        }
        script.write((int) rest);
    }

    static long readNumber(ByteBuffer script) throws DeltaException {
        long bits = 0;
        for (int shift = 0; shift < Long.SIZE && script.hasRemaining(); shift += 7) {
            byte next = script.get();
            bits |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (bits >>> 1) ^ -(bits & 1);
            }
        }
        throw DeltaException.damaged("a number that does not end");
    }

    /** Returns how many bytes that took. */
    static int writeBlock(byte[] plain, byte[] dictionary, int level, DataOutput out) throws IOException {
        try (var zstd = new ZstdCompressCtx()) {
            byte[] packed = zstd.setLevel(level)
                    .setWindowLog(WINDOW_LOG)
                    .loadDict(dictionary)
                    .compress(plain);
            out.writeInt(plain.length);
            out.writeInt(packed.length);
            out.write(packed);
            return 2 * Integer.BYTES + packed.length;
        }
    }

    static ByteBuffer readBlock(int mostBytes, byte[] dictionary, DataInput in) throws IOException {
        int plainLength = in.readInt();
        int packedLength = in.readInt();
        if (plainLength < 0 || plainLength > mostBytes || packedLength < 0 || packedLength > 2 * mostBytes) {
            throw DeltaException.damaged("a block that is too large");
        }
        byte[] packed = new byte[packedLength];
        in.readFully(packed);
        try (var zstd = new ZstdDecompressCtx()) {
            return ByteBuffer.wrap(zstd.loadDict(dictionary).decompress(packed, plainLength));
        } catch (ZstdException e) {
            throw DeltaException.damaged("a block that zstd cannot read");
        }
    }
}
