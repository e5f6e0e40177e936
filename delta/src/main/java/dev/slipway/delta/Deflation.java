package dev.slipway.delta;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.zip.Deflater;

/** One deflate stream as zlib writes it at one level. */
final class Deflation implements Space.Sink, AutoCloseable {
    static final int MOST_LEVEL = Deflater.BEST_COMPRESSION;
    private static final List<Integer> LEVELS_BY_USE = List.of(6, 9, 1, 5, 4, 3, 2, 7, 8);

    private final Deflater deflater;
    private final Space.Sink sink;
    private final byte[] output = new byte[8 << 10];

    Deflation(int level, Space.Sink sink) {
        deflater = new Deflater(level, true);
        this.sink = sink;
    }

    /** The bytes from {@code start} up to {@code end}. */
    record Stretch(Space space, long start, long end) {}

    /** The level at which this content gives the stream that begins at {@code packed}, and that stream's end. */
    record Recipe(int level, long end) {}

    /** Empty if another program than zlib has written it. */
    static Optional<Recipe> reproduce(Stretch content, Space packed, long position) throws IOException {
        byte[] piece = new byte[(int) Math.min(Space.BUFFER, content.end - content.start)];
        for (int level : LEVELS_BY_USE) {
            var comparison = new Comparison(packed, position);
            try (var deflation = new Deflation(level, comparison)) {
                for (long at = content.start; at < content.end && comparison.same; at += piece.length) {
                    int length = (int) Math.min(piece.length, content.end - at);
                    content.space.read(at, piece, 0, length);
                    deflation.write(piece, 0, length);
                }
                deflation.finish();
            }
            if (comparison.same) {
                return Optional.of(new Recipe(level, comparison.position));
            }
        }
        return Optional.empty();
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        deflater.setInput(bytes, offset, length);
        while (!deflater.needsInput()) {
            sink.write(output, 0, deflater.deflate(output));
        }
    }

    void finish() throws IOException {
        deflater.finish();
        while (!deflater.finished()) {
            sink.write(output, 0, deflater.deflate(output));
        }
    }

    @Override
    public void close() {
        deflater.end();
    }

    private static final class Comparison implements Space.Sink {
        private final Space expected;
        private long position;
        private boolean same = true;

        Comparison(Space expected, long position) {
            this.expected = expected;
            this.position = position;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            same = same && expected.holds(position, bytes, offset, length);
            position += length;
        }
    }
}
