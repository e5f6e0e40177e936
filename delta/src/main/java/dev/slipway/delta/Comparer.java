package dev.slipway.delta;

import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Walks through the new file, and says of each piece where the base has it, or has something like it. */
final class Comparer {
    /** How much of the base is lent on either side of where changed bytes are thought to have been. */
    private static final int MARGIN = 256;

    /** The longer a change, the further its bytes may have moved. */
    private static final int MOST_DRIFT = 256 << 10;

    private static final int MOST_LENT_BACKWARDS = 1 << 20;

    private final Base base;
    private final Space target;
    private final SegmentWriter writer;

    Comparer(Base base, Space target, SegmentWriter writer) {
        this.base = base;
        this.target = target;
        this.writer = writer;
    }

    /** @param depth how many streams it is in */
    void compareAll(int depth) throws IOException {
        compare(0, target.size(), 0, depth);
    }

    private void compare(long start, long end, long cursor, int depth) throws IOException {
        new Cutter(target, start, end, base.grain()).cut(new Walk(end, cursor, depth));
    }

    /** Through the file's content, or that of one stream. */
    private final class Walk implements Cutter.Listener {
        private final long end;
        private final int depth;

        /** Where in the base the next piece is expected. */
        private long cursor;

        /** The end of a chunk that was found far from the cursor. One alone may be chance, so only a second moves the cursor. */
        private long elsewhere = -1;

        /** How many bytes have not been found since the cursor was last right. */
        private long changed;

        Walk(long end, long cursor, int depth) {
            this.end = end;
            this.cursor = cursor;
            this.depth = depth;
        }

        @Override
        public void chunk(long position, byte[] bytes, int offset, int length) throws IOException {
            boolean expected = base.holds(cursor, bytes, offset, length);
            boolean confirmed = !expected && base.holds(elsewhere, bytes, offset, length);
            long found = expected ? cursor : confirmed ? elsewhere : base.find(bytes, offset, length);
            if (found < 0) {
                long margin = MARGIN + Math.min(MOST_DRIFT, changed / 8);
                writer.lend(cursor, margin, length + margin);
                writer.add(bytes, offset, length);
                pass(length);
            } else if (confirmed || Math.abs(found - cursor) <= MOST_DRIFT) {
                arriveAt(found, length);
            } else {
                writer.lend(found, 4L * MARGIN, length + 4L * MARGIN);
                writer.copy(found, length);
                pass(length);
                elsewhere = found + length;
            }
        }

        @Override
        public OptionalLong stream(long position, long name) throws IOException {
            Optional<Base.Part> counterpart = base.counterpart(name, cursor);
            for (Base.Part part : Stream.concat(counterpart.stream(), base.lookalike(target, position).stream())
                    .toList()) {
                if (position + part.packedLength() <= end
                        && target.agreesWith(position, base.space(), part.at(), part.packedLength())) {
                    arriveAt(part.at(), part.packedLength());
                    return OptionalLong.of(position + part.packedLength());
                }
            }
            return depth < Segment.DEEPEST ? enter(position, counterpart) : OptionalLong.empty();
        }

        private OptionalLong enter(long position, Optional<Base.Part> counterpart) throws IOException {
            long start = target.size();
            OptionalLong streamEnd = target.inflate(position, end);
            var content = new Deflation.Stretch(target, start, target.size());
            Optional<Deflation.Recipe> recipe =
                    streamEnd.isEmpty() ? Optional.empty() : Deflation.reproduce(content, target, position);
            if (recipe.isPresent()) {
                writer.begin(recipe.get().level());
                compare(start, content.end(), counterpart.map(Base.Part::start).orElse(cursor), depth + 1);
                writer.end();
                counterpart.ifPresent(part -> cursor = part.at() + part.packedLength());
                changed = 0;
            }
            target.truncate(start);
            return recipe.isPresent() ? streamEnd : OptionalLong.empty();
        }

        /** What was changed before a piece that has moved is likely to have moved with it. */
        private void arriveAt(long found, long length) throws IOException {
            if (changed > 0 && found != cursor) {
                writer.lend(found, Math.min(MOST_LENT_BACKWARDS, changed) + MARGIN, 0);
            }
            writer.copy(found, length);
            cursor = found + length;
            elsewhere = -1;
            changed = 0;
        }

        private void pass(int length) {
            cursor += length;
            changed += length;
            elsewhere = -1;
        }
    }
}
