package dev.slipway.node.unpack;

import dev.slipway.delta.Compression;
import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Reads tar archives: plain or compressed. */
final class Tar {

    private Tar() {}

    static boolean isOne(Path file) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream content = Compression.undo(raw)) {
            return Compression.isTarHeader(content.readNBytes(TarConstants.DEFAULT_RCDSIZE));
        }
    }

    static void unpack(Path file, Destination destination, LongConsumer bytesRead)
            throws IOException, StepFailure, InterruptedException {
        try (InputStream raw = new MeteredStream(Files.newInputStream(file), bytesRead);
                InputStream content = Compression.undo(raw);
                var tar = new TarArchiveInputStream(content, "UTF-8")) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                write(entry, tar, destination);
            }
            // A compressor checks its checksum only at the end of its stream.
            content.transferTo(OutputStream.nullOutputStream());
        }
    }

    private static void write(TarArchiveEntry header, InputStream content, Destination destination)
            throws StepFailure, IOException, InterruptedException {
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
            destination.archivedFile(entry, content);
        }
    }
}
