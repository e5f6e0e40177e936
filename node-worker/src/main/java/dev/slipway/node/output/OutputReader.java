package dev.slipway.node.output;

import dev.slipway.node.output.OutputSegments.Segment;
import dev.slipway.node.output.OutputSegments.Stretch;
import dev.slipway.schemas.node.LogOrigin;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiConsumer;

/**
 * Reads a workload's output as masked lines, with a line for each gap. Bytes are held one to a character until they are
 * masked. Not thread-safe.
 */
final class OutputReader {

    /** The most that is read at once. Larger than any secret. */
    private static final int CHUNK = 128 << 10;

    private static final int MAX_LINE = 16 << 10;

    private final OutputSegments output;
    private final Mask mask;
    private final BiConsumer<LogOrigin, String> lines;
    private long offset;

    OutputReader(OutputSegments output, long offset, Mask mask, BiConsumer<LogOrigin, String> lines) {
        this.output = output;
        this.offset = offset;
        this.mask = mask;
        this.lines = lines;
    }

    static String dropped(long bytes) {
        return "About " + bytes + " bytes were dropped: they came faster than they could be sent";
    }

    long offset() {
        return offset;
    }

    /**
     * Passes on the next lines, and tells whether it got any further.
     *
     * @param unfinishedToo whether a last line need not have its end yet
     */
    boolean read(boolean unfinishedToo) throws IOException {
        List<Segment> segments = output.list();
        if (OutputSegments.endOf(segments) < offset) {
            lines.accept(LogOrigin.GAP, "Output may be missing: the file that held it was emptied");
            offset = 0;
        }
        Stretch next = output.read(segments, offset, CHUNK);
        if (next.start() > offset) {
            return cross(next, segments.get(0).start() > offset);
        }
        String bytes = next.bytes();
        int end = bytes.lastIndexOf('\n') + 1;
        if (bytes.length() == CHUNK ? end == 0 : unfinishedToo || next.broken()) {
            end += mask.safeLength(bytes.substring(end));
        }
        mask.redact(bytes.substring(0, end)).lines().forEach(this::pass);
        offset += next.broken() ? bytes.length() : end;
        return end > 0 || next.broken();
    }

    /** For output that has ended. A writer that goes on all the same is left behind. */
    void readToEnd() throws IOException {
        long end = output.end();
        boolean more = true;
        while (more && offset < end) {
            more = read(true);
        }
    }

    /** Skips all but about so many of the last bytes. */
    void skipToLast(long bytes) throws IOException {
        skipTo(startOfLast(bytes));
    }

    /** @param start from {@link #startOfLast} */
    void skipTo(long start) {
        if (start > offset) {
            lines.accept(LogOrigin.GAP, dropped(start - offset));
            offset = start;
        }
    }

    /** The first place among the last bytes at which reading can begin. */
    long startOfLast(long bytes) throws IOException {
        List<Segment> segments = output.list();
        long from = OutputSegments.endOf(segments) - bytes;
        if (from <= 0) {
            return 0;
        }
        Stretch first = output.read(segments, from, CHUNK);
        return first.start() + cleanStart(first.bytes()).orElse(first.bytes().length());
    }

    /** @param overtaken whether the bytes were deleted for their age, rather than never written */
    private boolean cross(Stretch after, boolean overtaken) {
        OptionalInt skip = overtaken || mask.longest() > 0 ? cleanStart(after.bytes()) : OptionalInt.of(0);
        if (skip.isEmpty() && !after.broken()) {
            return false;
        }
        long start = after.start() + skip.orElse(after.bytes().length());
        lines.accept(
                LogOrigin.GAP,
                overtaken ? dropped(start - offset) : "Output was lost: it could not be written, as on a full disk");
        offset = start;
        return true;
    }

    /** Where to begin in bytes that start in the middle of a line, and so perhaps of a secret. More may be needed. */
    private OptionalInt cleanStart(String bytes) {
        int nextLine = bytes.indexOf('\n') + 1;
        if (mask.longest() == 0) {
            return OptionalInt.of(nextLine < bytes.length() ? nextLine : 0);
        }
        if (nextLine > 0) {
            return OptionalInt.of(nextLine);
        }
        // Without a line end, any place will do that is past a secret that was cut and inside no other.
        int safe = mask.safeLength(bytes);
        return safe >= mask.longest() || bytes.length() == CHUNK
                ? OptionalInt.of(Math.max(safe, mask.longest()))
                : OptionalInt.empty();
    }

    private void pass(String line) {
        for (int at = 0; at == 0 || at < line.length(); at += MAX_LINE) {
            lines.accept(LogOrigin.OUTPUT, line.substring(at, Math.min(line.length(), at + MAX_LINE)));
        }
    }
}
