package dev.slipway.node.unpack;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.XZInputStream;

/** Reads what is compressed with gzip, xz, zstd or bzip2. */
final class Compression {

    private static final int BUFFER_SIZE = 64 * 1024;

    /** Enough for {@code xz -9}, whose dictionary takes 64 MiB of heap. */
    private static final int XZ_MEMORY_KIB = 96 * 1024;

    private static final Pattern SUFFIX = Pattern.compile("(?i)(?<=.)\\.(gz|xz|zst|bz2)$");

    private Compression() {}

    static boolean isOn(Path file) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream content = undo(raw)) {
            return !(content instanceof BufferedInputStream);
        }
    }

    /** The same bytes, if they are not compressed. */
    static InputStream undo(InputStream raw) throws IOException {
        var in = new BufferedInputStream(raw, BUFFER_SIZE);
        // A tar begins with a name, which may be anything.
        return switch (Tar.begins(in) ? "" : kindOf(in)) {
            // The JDK's reader takes the zeros with which bsdtar pads what it writes to a pipe.
            case CompressorStreamFactory.GZIP -> new GZIPInputStream(in, BUFFER_SIZE);
            case CompressorStreamFactory.XZ -> new XZInputStream(in, XZ_MEMORY_KIB);
            case CompressorStreamFactory.ZSTANDARD -> new ZstdInputStreamNoFinalizer(in);
            case CompressorStreamFactory.BZIP2 -> new BZip2CompressorInputStream(in, true);
            default -> in;
        };
    }

    static String withoutSuffix(String fileName) {
        return SUFFIX.matcher(fileName).replaceFirst("");
    }

    private static String kindOf(InputStream in) {
        try {
            return CompressorStreamFactory.detect(in);
        } catch (CompressorException none) {
            return "";
        }
    }
}
