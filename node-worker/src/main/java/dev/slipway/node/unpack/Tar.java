package dev.slipway.node.unpack;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.slipway.node.failure.StepFailure;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.tukaani.xz.XZInputStream;

/** Reads tar archives: plain, or compressed with gzip, xz, zstd or bzip2. */
final class Tar {

    private static final int BUFFER_SIZE = 64 * 1024;

    /** Enough for {@code xz -9}, whose dictionary takes 64 MiB of heap. */
    private static final int XZ_MEMORY_KIB = 96 * 1024;

    private Tar() {}

    static boolean isOne(Path file) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream content = decompressed(raw)) {
            return isHeader(content.readNBytes(TarConstants.DEFAULT_RCDSIZE));
        }
    }

    static void unpack(Path file, Destination destination, LongConsumer bytesRead)
            throws IOException, StepFailure, InterruptedException {
        try (InputStream raw = new MeteredStream(Files.newInputStream(file), bytesRead);
                InputStream content = decompressed(raw);
                var tar = new TarArchiveInputStream(content, "UTF-8")) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                write(entry, tar, destination);
            }
            // A compressor checks its checksum only at the end of its stream.
            content.transferTo(OutputStream.nullOutputStream());
        }
    }

    private static void write(TarArchiveEntry header, InputStream content, Destination destination)
            throws StepFailure, InterruptedException {
        var entry = new Entry(header.getName(), header.getMode(), header.getLastModifiedTime());
        if (!header.isCheckSumOK()) {
            throw BadArchive.found("a whole archive", "a damaged header at " + BadArchive.quoted(entry.name()));
        } else if (header.isSymbolicLink()) {
            destination.symbolicLink(entry.name(), header.getLinkName());
        } else if (header.isLink()) {
            destination.hardLink(entry.name(), header.getLinkName());
        } else if (header.isDirectory()) {
            destination.folder(entry);
        } else if (header.isCharacterDevice() || header.isBlockDevice() || header.isFIFO()) {
            destination.skip();
        } else {
            destination.expect(header.getRealSize());
            destination.file(entry, content);
        }
    }

    static boolean isCompressed(Path file) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream content = decompressed(raw)) {
            return !(content instanceof BufferedInputStream);
        }
    }

    static InputStream decompressed(InputStream raw) throws IOException {
        var in = new BufferedInputStream(raw, BUFFER_SIZE);
        in.mark(TarConstants.DEFAULT_RCDSIZE);
        byte[] start = in.readNBytes(TarConstants.DEFAULT_RCDSIZE);
        in.reset();
        String magic = HexFormat.of().formatHex(start, 0, Math.min(start.length, 6));
        if (isHeader(start)) {
            return in;
        } else if (magic.startsWith("1f8b08")) {
            return new GZIPInputStream(in, BUFFER_SIZE);
        } else if (magic.equals("fd377a585a00")) {
            return new XZInputStream(in, XZ_MEMORY_KIB);
        } else if (magic.startsWith("28b52ffd") || magic.matches("5.2a4d18.*")) {
            // The second is a skippable frame, with which pzstd begins.
            return new ZstdInputStreamNoFinalizer(in);
        } else if (magic.matches("425a683[1-9]3141")) {
            return new BZip2CompressorInputStream(in, true);
        }
        return in;
    }

    /** Goes by the checksum, because the oldest format has no magic number. */
    private static boolean isHeader(byte[] block) {
        try {
            return block.length == TarConstants.DEFAULT_RCDSIZE && TarUtils.verifyCheckSum(block);
        } catch (IllegalArgumentException notOctal) {
            return false;
        }
    }
}
