package dev.slipway.delta;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stretch of a space into chunks and deflate streams. A chunk ends where its own bytes say, so an insertion changes only
 * the chunks around it. A stream is known by the header of a zip's entry or of a gzip file, wherever that stands: so in a tar, in a
 * JAR that is stored in another, and on a disk.
 */
final class Cutter {
    private static final int ZIP_ENTRY = 0x504b0304;
    private static final int GZIP_MEMBER = 0x1f8b08;
    private static final int GZIP_HAS_NAME = 8;

    // From the end of a header's first four bytes.
    private static final int ZIP_METHOD = 4;
    private static final int ZIP_NAME_LENGTH = 22;
    private static final int ZIP_EXTRA_LENGTH = 24;
    private static final int ZIP_FIELDS = 26;
    private static final int GZIP_FIELDS = 6;

    private static final int DEFLATED = 8;
    private static final int LONGEST_HEADER = 4096;
    private static final int WINDOW = 512 << 10;
    private static final long[] GEAR = new SplittableRandom(1).longs(256).toArray();

    /** The largest grain whose longest chunk fits the window twice. */
    static final int COARSEST = 16 << 10;

    /** Hears the pieces in order. */
    interface Listener {
        void chunk(long position, byte[] bytes, int offset, int length) throws IOException;

        /**
         * Returns where the stream ends, or nothing to have its bytes cut into chunks.
         *
         * @param name a hash of it, and 0 for none
         */
        OptionalLong stream(long position, long name) throws IOException;
    }

    /** @param length from behind its first four bytes up to where the stream begins */
    private record Header(int length, long name) {}

    private final Space space;
    private final long end;
    private final int grain;
    private final byte[] window;
    private long windowAt;
    private int filled;

    /** The last four bytes that were passed. */
    private int last;

    /** @param grain the usual length of a chunk, a power of two */
    Cutter(Space space, long start, long end, int grain) {
        this.space = space;
        this.end = end;
        this.grain = grain;
        window = new byte[(int) Math.min(WINDOW, end - start)];
        windowAt = start;
    }

    void cut(Listener listener) throws IOException {
        for (long position = windowAt; position < end; ) {
            int from = slideTo(position);
            int to = endOfChunk(from);
            Header header = headerFrom(to);
            if (header != null) {
                to += header.length;
            }
            listener.chunk(position, window, from, to - from);
            position += to - from;
            if (header != null) {
                position = listener.stream(position, header.name).orElse(position);
            }
        }
    }

    /** How far into a gzip file its stream begins. Empty for any other file, and for a header with rare fields. */
    static OptionalInt gzipHeaderOf(Space space) throws IOException {
        var cutter = new Cutter(space, 0, Math.min(space.size(), LONGEST_HEADER), LONGEST_HEADER);
        int to = cutter.endOfChunk(cutter.slideTo(0));
        Header header = to == Integer.BYTES && cutter.last != ZIP_ENTRY ? cutter.headerFrom(to) : null;
        return header == null ? OptionalInt.empty() : OptionalInt.of(to + header.length);
    }

    private int slideTo(long position) throws IOException {
        long windowEnd = windowAt + filled;
        if (windowEnd < end && windowEnd - position < 8L * grain + LONGEST_HEADER) {
            windowAt = position;
            filled = (int) Math.min(window.length, end - position);
            space.read(position, window, 0, filled);
        }
        return (int) (position - windowAt);
    }

    /** Stops early behind the four bytes with which a header may begin. */
    private int endOfChunk(int from) {
        int limit = Math.min(filled, from + 8 * grain);
        int shortest = from + grain / 4;
        int shift = Long.SIZE - Integer.numberOfTrailingZeros(grain);
        long hash = 0;
        int recent = last;
        int at = from;
        for (boolean ends = false; !ends && at < limit; at++) {
            int value = window[at] & 0xff;
            hash = (hash << 1) + GEAR[value];
            recent = (recent << 8) | value;
            ends = recent == ZIP_ENTRY || recent >>> 8 == GZIP_MEMBER || (hash >>> shift == 0 && at >= shortest);
        }
        last = recent;
        return at;
    }

    private @Nullable Header headerFrom(int at) {
        int room = Math.min(LONGEST_HEADER, filled - at);
        if (last == ZIP_ENTRY && room >= ZIP_FIELDS) {
            ByteBuffer fields = ByteBuffer.wrap(window, at, room).slice().order(ByteOrder.LITTLE_ENDIAN);
            int name = fields.getChar(ZIP_NAME_LENGTH);
            int length = ZIP_FIELDS + name + fields.getChar(ZIP_EXTRA_LENGTH);
            return fields.getChar(ZIP_METHOD) == DEFLATED && length <= room
                    ? new Header(length, Index.hash(window, at + ZIP_FIELDS, name))
                    : null;
        } else if ((last & ~GZIP_HAS_NAME) == GZIP_MEMBER << 8) {
            int length = GZIP_FIELDS;
            for (boolean inName = (last & GZIP_HAS_NAME) != 0; inName && length < room; length++) {
                inName = window[at + length] != 0;
            }
            return length < room ? new Header(length, 0) : null;
        }
        return null;
    }
}
