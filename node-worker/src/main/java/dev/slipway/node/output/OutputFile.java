package dev.slipway.node.output;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Reads the file that a workload appends to as masked lines, and keeps it small. Bytes are held one to a character
 * until they are masked. Not thread-safe.
 */
final class OutputFile {

    /** The most that is read at once. Larger than any secret. */
    private static final int CHUNK = 128 << 10;

    private static final int MAX_LINE = 16 << 10;
    private static final int LAST_BYTES = 8 << 10;

    private final File file;
    private Mask mask = Mask.NONE;
    private long offset;

    /** The end of what the file held when it was last emptied. */
    private String emptied = "";

    /** The start of a line that was unfinished then. */
    private String carried = "";

    OutputFile(Path file, long offset) {
        this.file = file.toFile();
        this.offset = offset;
    }

    void hide(Collection<String> secrets) {
        mask = mask.with(secrets);
    }

    long offset() {
        return offset;
    }

    long size() {
        return file.length();
    }

    /** Whether someone else emptied the file, as {@code > /dev/stderr} does. Reading then starts over. */
    boolean rewindIfShrunk() {
        if (size() >= offset) {
            return false;
        }
        offset = 0;
        return true;
    }

    /** The next lines. With {@code unfinishedToo}, a last line need not have its end yet. */
    List<String> read(boolean unfinishedToo) throws IOException {
        String fresh = bytesAt(offset, CHUNK);
        String bytes = carried + fresh;
        int end = bytes.lastIndexOf('\n') + 1;
        if (fresh.length() == CHUNK ? end == 0 : unfinishedToo) {
            end += mask.safeLength(bytes.substring(end));
        }
        offset += Math.max(0, end - carried.length());
        carried = carried.substring(Math.min(end, carried.length()));
        return lines(bytes.substring(0, end));
    }

    /** Skips all but the last chunk, and tells how many bytes that was. */
    long skipToLastChunk() throws IOException {
        long from = size() - CHUNK + 1;
        if (from <= offset) {
            return 0;
        }
        long skipped = from + cleanStart(bytesAt(from, CHUNK)) - offset;
        offset += skipped;
        carried = "";
        return skipped;
    }

    /** Empties the file, which its writers survive because they append, and gives the lines that were still unread. */
    List<String> empty() throws IOException {
        String bytes;
        try (var content = new RandomAccessFile(file, "rw")) {
            emptied = bytesAt(Math.max(0, size() - lastBytes()), lastBytes());
            bytes = carried + bytesAt(offset, 2 * CHUNK);
            content.setLength(0);
        }
        offset = 0;
        int end = bytes.lastIndexOf('\n') + 1;
        if (bytes.length() - end > CHUNK) {
            end += mask.safeLength(bytes.substring(end));
        }
        carried = bytes.substring(end);
        return lines(bytes.substring(0, end));
    }

    List<String> lastLines(int count) throws IOException {
        String bytes = emptied + bytesAt(Math.max(0, size() - lastBytes()), lastBytes());
        if (bytes.length() >= lastBytes()) {
            bytes = bytes.substring(bytes.length() - lastBytes());
            bytes = bytes.substring(cleanStart(bytes));
        }
        List<String> lines = lines(bytes);
        return lines.subList(Math.max(0, lines.size() - count), lines.size());
    }

    private int lastBytes() {
        return LAST_BYTES + mask.longest();
    }

    /** Where to begin in bytes that start in the middle of a line, and so perhaps of a secret. */
    private int cleanStart(String bytes) {
        int nextLine = bytes.indexOf('\n') + 1;
        if (nextLine > 0 && nextLine < bytes.length()) {
            return nextLine;
        }
        return mask.longest() == 0 ? 0 : bytes.length();
    }

    private List<String> lines(String bytes) {
        List<String> lines = new ArrayList<>();
        mask.reveal(bytes).lines().forEach(line -> {
            for (int at = 0; at == 0 || at < line.length(); at += MAX_LINE) {
                lines.add(line.substring(at, Math.min(line.length(), at + MAX_LINE)));
            }
        });
        return lines;
    }

    /** Not through a channel, which an interrupt would close. */
    private String bytesAt(long position, int limit) throws IOException {
        if (size() <= position) {
            return "";
        }
        try (var content = new FileInputStream(file)) {
            content.skipNBytes(position);
            return new String(content.readNBytes(limit), StandardCharsets.ISO_8859_1);
        }
    }
}
