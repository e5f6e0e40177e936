package dev.slipway.node.output;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a workload has printed, as one stream of bytes in several files. {@code output.N} starts at byte N of the stream,
 * and {@code output} at 0. The writer only appends to the last file, begins a new one and deletes the first, so nothing
 * moves under a reader. A file that starts beyond the end of the one before it marks bytes that could not be written.
 */
public record OutputSegments(Path folder) {

    public static final String NAME = "output";

    private static final Pattern FILE_NAME = Pattern.compile(NAME + "(\\.[1-9]\\d{0,17})?");

    public record Segment(long start, long end) {}

    /**
     * Bytes that follow each other in the stream.
     *
     * @param broken whether what came after them could not be written
     */
    record Stretch(long start, String bytes, boolean broken) {}

    public Path file(long start) {
        return folder.resolve(start == 0 ? NAME : NAME + "." + start);
    }

    /** The oldest first. */
    public List<Segment> list() throws IOException {
        List<Long> newestFirst = Stream.of(
                        Objects.requireNonNullElse(folder.toFile().list(), new String[0]))
                .filter(name -> FILE_NAME.matcher(name).matches())
                .map(name -> name.equals(NAME) ? 0 : Long.parseLong(name.substring(NAME.length() + 1)))
                .sorted(Comparator.reverseOrder())
                .toList();
        List<Segment> segments = new ArrayList<>();
        for (long start : newestFirst) {
            try {
                segments.add(0, new Segment(start, start + Files.size(file(start))));
            } catch (NoSuchFileException deletedWithAllBeforeIt) {
                break;
            }
        }
        return segments;
    }

    /** How much has been printed in all. */
    public long end() throws IOException {
        return endOf(list());
    }

    /** The last bytes as text, with no secret masked. */
    public String tail(int bytes) throws IOException {
        List<Segment> segments = list();
        Stretch last = read(segments, endOf(segments) - bytes, bytes);
        return new String(last.bytes().getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
    }

    /** For a driver that prints in place of a program. None may be running. */
    public void append(String text) throws IOException {
        long last = list().stream().mapToLong(Segment::start).max().orElse(0);
        try (var out = new FileOutputStream(file(last).toFile(), true)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** No program may be running. */
    public void delete() throws IOException {
        for (Segment segment : list()) {
            Files.delete(file(segment.start()));
        }
    }

    static long endOf(List<Segment> segments) {
        return segments.isEmpty() ? 0 : segments.get(segments.size() - 1).end();
    }

    /** From the first byte at or after {@code from} that there is, held one to a character. */
    Stretch read(List<Segment> segments, long from, int limit) throws IOException {
        var bytes = new ByteArrayOutputStream();
        long start = from;
        boolean broken = false;
        for (Segment segment : segments) {
            if (bytes.size() == 0) {
                start = Math.max(start, segment.start());
            }
            long next = start + bytes.size();
            if (bytes.size() == limit || next < segment.start()) {
                broken = bytes.size() < limit;
                break;
            }
            if (next < segment.end()) {
                // Not through a channel, which an interrupt would close.
                try (var in = new FileInputStream(file(segment.start()).toFile())) {
                    in.skipNBytes(next - segment.start());
                    bytes.write(in.readNBytes((int) Math.min(limit - bytes.size(), segment.end() - next)));
                } catch (FileNotFoundException e) {
                    if (Files.exists(file(segment.start()))) {
                        throw e;
                    }
                    return read(list(), from, limit);
                }
            }
        }
        return new Stretch(start, bytes.toString(StandardCharsets.ISO_8859_1), broken);
    }
}
