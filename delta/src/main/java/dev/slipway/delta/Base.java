package dev.slipway.delta;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;

/** The earlier file, with every stream in it inflated and everything indexed. */
final class Base {

    private static final int MOST_PARTS = 1 << 17;
    private static final int FINEST = 128;

    /** Less would be cheaper to send than to point at. */
    private static final int SHORTEST_CHUNK = 24;

    /** So much of a stream tells it from others. */
    private static final int BEGINNING = 48;

    /**
     * The file's content, or that of one stream.
     *
     * @param at where the stream is, in an earlier part
     * @param start where its content is
     */
    record Part(int number, long at, long packedLength, long name, long start, long end, int depth) {}

    private final Space space;
    private final int grain;
    private final Index index;
    private final byte[] beginning = new byte[BEGINNING];

    /** Breadth first, which sorts them both by {@code at} and by {@code start}. */
    private final List<Part> parts = new ArrayList<>();

    Base(Space space) throws IOException {
        this.space = space;
        // The larger the file, the longer its chunks, so that their number stays the same.
        grain = (int)
                Math.min(Cutter.COARSEST, Math.max(FINEST, Long.highestOneBit(space.size() * 8 / Index.MOST_SLOTS)));
        index = new Index(4 * space.size() / grain);
        parts.add(new Part(0, -1, 0, 0, 0, space.size(), 0));
        for (int i = 0; i < parts.size(); i++) {
            index(parts.get(i));
        }
    }

    Space space() {
        return space;
    }

    int grain() {
        return grain;
    }

    int partCount() {
        return parts.size();
    }

    Part partAround(long position) {
        return parts.get(lastUpTo(position, Part::start));
    }

    /** Whether these bytes are there, within one part. */
    boolean holds(long position, byte[] bytes, int offset, int length) throws IOException {
        return position >= 0
                && position + length <= partAround(position).end
                && space.holds(position, bytes, offset, length);
    }

    /** Negative if they are not found. */
    long find(byte[] bytes, int offset, int length) throws IOException {
        long guess = length < SHORTEST_CHUNK ? -1 : index.find(Index.hash(bytes, offset, length));
        return holds(guess, bytes, offset, length) ? guess : -1;
    }

    /** The stream that one of this name is likely a version of, if the file is read from this position. */
    Optional<Part> counterpart(long name, long position) {
        int next = lastUpTo(position - 1, Part::at) + 1;
        Optional<Part> following = next < parts.size() ? Optional.of(parts.get(next)) : Optional.empty();
        return following
                .filter(part -> part.name == name)
                .or(() -> streamAt(index.find(name)))
                .or(() -> following);
    }

    /** A stream that begins as the one in the other space does. */
    Optional<Part> lookalike(Space other, long position) throws IOException {
        return streamAt(index.find(beginningOf(other, position)));
    }

    private void index(Part part) throws IOException {
        new Cutter(space, part.start, part.end, grain).cut(new Cutter.Listener() {
            @Override
            public void chunk(long position, byte[] bytes, int offset, int length) {
                if (length >= SHORTEST_CHUNK) {
                    index.put(Index.hash(bytes, offset, length), position);
                }
            }

            @Override
            public OptionalLong stream(long position, long name) throws IOException {
                return part.depth < Segment.DEEPEST && parts.size() < MOST_PARTS
                        ? open(position, name, part)
                        : OptionalLong.empty();
            }
        });
    }

    private OptionalLong open(long position, long name, Part parent) throws IOException {
        long start = space.size();
        OptionalLong end = space.inflate(position, parent.end);
        if (end.isPresent() && space.size() > start) {
            parts.add(new Part(
                    parts.size(), position, end.getAsLong() - position, name, start, space.size(), parent.depth + 1));
            index.put(beginningOf(space, position), position);
            if (name != 0) {
                index.put(name, position);
            }
            return end;
        }
        return OptionalLong.empty();
    }

    private long beginningOf(Space of, long position) throws IOException {
        int length = (int) Math.min(BEGINNING, of.size() - position);
        of.read(position, beginning, 0, length);
        return Index.hash(beginning, 0, length);
    }

    private Optional<Part> streamAt(long position) {
        return Optional.of(parts.get(lastUpTo(position, Part::at)))
                .filter(part -> position >= 0 && part.at == position);
    }

    /** The first part counts as coming before everything. */
    private int lastUpTo(long position, ToLongFunction<Part> key) {
        int low = 0;
        for (int high = parts.size() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (key.applyAsLong(parts.get(middle)) <= position) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
