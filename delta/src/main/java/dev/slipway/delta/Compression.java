package dev.slipway.delta;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.XZInputStream;

/** Reads what is compressed with gzip, xz, zstd or bzip2. */
public final class Compression {

    private static final int BUFFER_SIZE = 64 * 1024;

    /** Enough for {@code xz -9}, whose dictionary takes 64 MiB of heap. */
    private static final int XZ_MEMORY_KIB = 96 * 1024;

    private static final Pattern SUFFIX = Pattern.compile("(?i)(?<=.)\\.(gz|xz|zst|bz2)$");

    private Compression() {}

    public static boolean isOn(Path file) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream content = undo(raw)) {
            return !(content instanceof BufferedInputStream);
        }
    }

    /** The same bytes, if they are not compressed. */
    public static InputStream undo(InputStream raw) throws IOException {
        return undo(raw, XZ_MEMORY_KIB);
    }

    /** For work that may be left undone, and must not end a process whose heap is small. */
    static InputStream undoWithinTheHeap(InputStream raw) throws IOException {
        return undo(raw, (int) Math.min(XZ_MEMORY_KIB, Runtime.getRuntime().maxMemory() / 4 / 1024));
    }

    /** Goes by the checksum, because the oldest format has no magic number. */
    public static boolean isTarHeader(byte[] block) {
        try {
            return block.length == TarConstants.DEFAULT_RCDSIZE && TarUtils.verifyCheckSum(block);
        } catch (IllegalArgumentException notOctal) {
            return false;
        }
    }

    private static InputStream undo(InputStream raw, int xzMemoryKib) throws IOException {
        var in = new BufferedInputStream(raw, BUFFER_SIZE);
        // A tar begins with a name, which may be anything.
        return switch (beginsAsATar(in) ? "" : kindOf(in)) {
            // The JDK's reader takes the zeros with which bsdtar pads what it writes to a pipe.
            case CompressorStreamFactory.GZIP -> new GZIPInputStream(in, BUFFER_SIZE);
            case CompressorStreamFactory.XZ -> new XZInputStream(in, xzMemoryKib);
            case CompressorStreamFactory.ZSTANDARD -> new ZstdInputStreamNoFinalizer(in);
            case CompressorStreamFactory.BZIP2 -> new BZip2CompressorInputStream(in, true);
            default -> in;
        };
    }

    public static String withoutSuffix(String fileName) {
        return SUFFIX.matcher(fileName).replaceFirst("");
    }

    /** Reads nothing for good. */
    private static boolean beginsAsATar(BufferedInputStream in) throws IOException {
        in.mark(TarConstants.DEFAULT_RCDSIZE);
        byte[] start = in.readNBytes(TarConstants.DEFAULT_RCDSIZE);
        in.reset();
        return isTarHeader(start);
    }

    private static String kindOf(InputStream in) {
        try {
            return CompressorStreamFactory.detect(in);
        } catch (CompressorException none) {
            return "";
        }
    }
}
