package dev.slipway.delta;

import dev.slipway.delta.Segment.Step;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.zip.Deflater;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.apache.commons.io.output.ProxyOutputStream;

/** Applies deltas. It trusts nothing in one, and knows no format of archives. */
public final class DeltaReader {

    private final Space base;
    private final Outcome outcome;
    private final Allowance allowance;
    private final OutputStream result;
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private final Deque<Deflation> streams = new ArrayDeque<>();
    private final long[] cursors = new long[Segment.DEEPEST + 1];
    private long size;

    private DeltaReader(Space base, Outcome outcome, Allowance allowance, OutputStream result) {
        this.base = base;
        this.outcome = outcome;
        this.allowance = allowance;
        this.result = result;
    }

    /** What a delta claims, which {@link #apply} holds it to. */
    public static Outcome outcomeOf(Path delta) throws IOException {
        try (var in = new DataInputStream(Files.newInputStream(delta))) {
            return Outcome.read(in);
        } catch (EOFException e) {
            throw cutShort();
        }
    }

    /**
     * Writes the result and closes the stream. One that is not exact is written gzipped, so that it is still a compressed file. If this
     * throws, what has been written is worthless.
     */
    public static Outcome apply(Path base, Path delta, OutputStream out, Allowance allowance) throws IOException {
        Outcome outcome = outcomeOf(delta);
        try (out;
                var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(delta)));
                Space content = Space.ofContent(base, allowance);
                OutputStream result = outcome.exact() ? paid(out, allowance) : gzipped(paid(out, allowance))) {
            new DeltaReader(content, Outcome.read(in), allowance, result).read(in);
        } catch (EOFException e) {
            throw cutShort();
        }
        return outcome;
    }

    private void read(DataInputStream in) throws IOException {
        try {
            while (hasMore(in)) {
                allowance.checkTime();
                ByteBuffer script = Segment.readBlock(Segment.MOST_SCRIPT, new byte[0], in);
                open(script);
                ByteBuffer newBytes = Segment.readBlock(Segment.MOST_NEW_BYTES, dictionary(script), in);
                while (script.hasRemaining()) {
                    allowance.checkTime();
                    step(script, newBytes);
                }
            }
            if (!streams.isEmpty()
                    || size != outcome.size()
                    || !HexFormat.of().formatHex(digest.digest()).equals(outcome.sha256())) {
                throw new DeltaException("one that gives other bytes than it should");
            }
        } finally {
            streams.forEach(Deflation::close);
        }
    }

    private void open(ByteBuffer script) throws IOException {
        long position = 0;
        for (long count = Segment.readNumber(script); count > 0; count--) {
            position += Segment.readNumber(script);
            if (base.inflate(position, base.size()).isEmpty()) {
                throw new DeltaException("one that does not fit its base");
            }
        }
    }

    private byte[] dictionary(ByteBuffer script) throws IOException {
        long count = Segment.readNumber(script);
        ByteBuffer loans = script.duplicate();
        long total = Segment.DICTIONARY_PREFIX;
        for (long i = 0; i < count; i++) {
            Segment.readNumber(script);
            total += within(
                    Segment.readNumber(script), Segment.MOST_DICTIONARY - total, "a dictionary that is too large");
        }
        byte[] dictionary = new byte[(int) total];
        long position = 0;
        for (int i = 0, filled = Segment.DICTIONARY_PREFIX; i < count; i++) {
            position += Segment.readNumber(loans);
            int length = (int) Segment.readNumber(loans);
            base.read(position, dictionary, filled, length);
            position += length;
            filled += length;
        }
        return dictionary;
    }

    private void step(ByteBuffer script, ByteBuffer newBytes) throws IOException {
        long number = Segment.readNumber(script);
        long argument = Step.argumentOf(number);
        int depth = streams.size();
        switch (Step.of(number)) {
            case NEW -> {
                int length = within(argument, newBytes.remaining(), "too few new bytes");
                for (int done = 0; done < length; done += Space.BUFFER) {
                    allowance.checkTime();
                    sink().write(
                                    newBytes.array(),
                                    newBytes.arrayOffset() + newBytes.position() + done,
                                    Math.min(Space.BUFFER, length - done));
                }
                newBytes.position(newBytes.position() + length);
                cursors[depth] += length;
            }
            case COPY -> {
                cursors[depth] += Segment.readNumber(script);
                base.copy(cursors[depth], argument, sink());
                cursors[depth] += argument;
            }
            case BEGIN -> {
                within(depth + 1, Segment.DEEPEST, "too many streams inside each other");
                streams.push(new Deflation(within(argument, Deflation.MOST_LEVEL, "an unknown level"), sink()));
            }
            case END -> {
                within(1, depth, "the end of a stream that has not begun");
                try (Deflation ended = streams.pop()) {
                    ended.finish();
                }
            }
        }
    }

    private Space.Sink sink() {
        return streams.isEmpty() ? this::emit : streams.getFirst();
    }

    private void emit(byte[] bytes, int offset, int length) throws IOException {
        size += within(length, outcome.size() - size, "more bytes than its header says");
        digest.update(bytes, offset, length);
        result.write(bytes, offset, length);
    }

    private static int within(long number, long most, String otherwise) throws DeltaException {
        if (number < 0 || number > most) {
            throw DeltaException.damaged(otherwise);
        }
        return (int) number;
    }

    private static boolean hasMore(InputStream in) throws IOException {
        in.mark(1);
        boolean more = in.read() >= 0;
        in.reset();
        return more;
    }

    private static OutputStream paid(OutputStream out, Allowance allowance) {
        return new BufferedOutputStream(
                new ProxyOutputStream(out) {
                    @Override
                    protected void beforeWrite(int bytes) throws IOException {
                        allowance.take(bytes);
                    }
                },
                Space.BUFFER);
    }

    private static OutputStream gzipped(OutputStream out) throws IOException {
        var quickest = new GzipParameters();
        quickest.setCompressionLevel(Deflater.BEST_SPEED);
        quickest.setBufferSize(Space.BUFFER);
        return new BufferedOutputStream(new GzipCompressorOutputStream(out, quickest), Space.BUFFER);
    }

    private static DeltaException cutShort() {
        return new DeltaException("one that is cut short");
    }
}
