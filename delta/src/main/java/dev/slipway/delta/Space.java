package dev.slipway.delta;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** A file's content, followed by the streams in it that have been inflated, under one range of positions. It is on the disk. */
final class Space implements Closeable {
    static final int BUFFER = 64 << 10;
    static final int POSITION_BITS = 40;
    private static final byte[] ZEROS = new byte[BUFFER];

    /** Takes bytes that it must not keep. */
    interface Sink {
        void write(byte[] bytes, int offset, int length) throws IOException;
    }

    private final Allowance allowance;
    private final FileChannel file;
    private final long fileSize;
    private final FileChannel scratch;
    private final Inflater inflater = new Inflater(true);
    private final byte[] input = new byte[BUFFER];
    private final byte[] output = new byte[BUFFER];
    private long size;
    private long paidUntil;

    private Space(Path path, boolean asItIs, Allowance allowance) throws IOException {
        this.allowance = allowance;
        fileSize = asItIs ? Files.size(path) : 0;
        size = fileSize;
        file = FileChannel.open(path);
        try {
            scratch = FileChannel.open(
                    allowance.folder().resolve("scratch-" + UUID.randomUUID()),
                    CREATE_NEW,
                    READ,
                    WRITE,
                    DELETE_ON_CLOSE);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    static Space ofBytes(Path file, Allowance allowance) throws IOException {
        return new Space(file, true, allowance);
    }

    /** Files that differ only in how they are compressed as a whole have the same content. */
    static Space ofContent(Path file, Allowance allowance) throws IOException {
        boolean compressed = Compression.isOn(file);
        var space = new Space(file, !compressed, allowance);
        try {
            if (compressed) {
                space.appendContentOf(file);
            }
            return space;
        } catch (IOException | RuntimeException e) {
            space.close();
            throw e;
        }
    }

    long size() {
        return size;
    }

    void read(long position, byte[] into, int offset, int length) throws IOException {
        require(position, length);
        allowance.checkTime();
        for (int done = 0; done < length; ) {
            long at = position + done;
            var buffer = ByteBuffer.wrap(into, offset + done, Math.min(BUFFER, length - done));
            int count = at < fileSize ? file.read(buffer, at) : scratch.read(buffer, at - fileSize);
            if (count < 0 && at < fileSize) {
                throw new EOFException("the file has become shorter");
            } else if (count < 0) {
                count = length - done;
                Arrays.fill(into, offset + done, offset + length, (byte) 0);
            }
            done += count;
        }
    }

    /** The sink must not use this space. */
    void copy(long position, long length, Sink sink) throws IOException {
        require(position, length);
        for (long done = 0; done < length; done += BUFFER) {
            int count = (int) Math.min(BUFFER, length - done);
            read(position + done, input, 0, count);
            sink.write(input, 0, count);
        }
    }

    /** Whether these very bytes are there. */
    boolean holds(long position, byte[] bytes, int offset, int length) throws IOException {
        boolean same = position + length <= size;
        for (int done = 0; same && done < length; done += BUFFER) {
            int count = Math.min(BUFFER, length - done);
            read(position + done, output, 0, count);
            same = Arrays.equals(output, 0, count, bytes, offset + done, offset + done + count);
        }
        return same;
    }

    /** Whether the other has the same bytes at its own position. */
    boolean agreesWith(long position, Space other, long otherPosition, long length) throws IOException {
        boolean same = position + length <= size;
        for (long done = 0; same && done < length; done += BUFFER) {
            int count = (int) Math.min(BUFFER, length - done);
            read(position + done, input, 0, count);
            same = other.holds(otherPosition + done, input, 0, count);
        }
        return same;
    }

    /** Appends the content of a deflate stream, and returns where the stream ends. Empty if no whole one lies before the limit. */
    OptionalLong inflate(long position, long limit) throws IOException {
        long before = size;
        inflater.reset();
        try {
            // Most streams are short, so the reads start small.
            int wanted = 2048;
            for (long next = position; !inflater.finished(); ) {
                int count = inflater.inflate(output);
                append(output, count);
                if (count == 0 && !inflater.finished()) {
                    if (next >= limit) {
                        throw new DataFormatException();
                    }
                    int length = (int) Math.min(wanted, limit - next);
                    read(next, input, 0, length);
                    inflater.setInput(input, 0, length);
                    next += length;
                    wanted = Math.min(BUFFER, 4 * wanted);
                }
            }
            return OptionalLong.of(position + inflater.getBytesRead());
        } catch (DataFormatException none) {
            truncate(before);
            return OptionalLong.empty();
        }
    }

    /** Forgets what has been appended since it had this size. */
    void truncate(long formerSize) throws IOException {
        if (formerSize < size) {
            size = formerSize;
            scratch.truncate(size - fileSize);
        }
    }

    @Override
    public void close() throws IOException {
        inflater.end();
        try (file) {
            scratch.close();
        }
    }

    private void appendContentOf(Path path) throws IOException {
        try (InputStream raw = Files.newInputStream(path);
                InputStream content = Compression.undoWithinTheHeap(raw)) {
            for (int count = content.readNBytes(output, 0, BUFFER);
                    count > 0;
                    count = content.readNBytes(output, 0, BUFFER)) {
                append(output, count);
            }
        }
    }

    /** Zeros become a hole, since a disk image may be mostly those. */
    private void append(byte[] bytes, int count) throws IOException {
        allowance.checkTime();
        if ((size + count) >> POSITION_BITS != 0) {
            throw new DeltaException("content of more than a tebibyte");
        } else if (!Arrays.equals(bytes, 0, count, ZEROS, 0, count)) {
            allowance.take(Math.min(count, Math.max(0, size + count - paidUntil)));
            paidUntil = Math.max(paidUntil, size + count);
            for (var buffer = ByteBuffer.wrap(bytes, 0, count); buffer.hasRemaining(); ) {
                scratch.write(buffer, size - fileSize + buffer.position());
            }
        }
        size += count;
    }

    private void require(long position, long length) throws DeltaException {
        if (position < 0 || length < 0 || length > size - position) {
            throw new DeltaException("one that does not fit its base");
        }
    }
}
