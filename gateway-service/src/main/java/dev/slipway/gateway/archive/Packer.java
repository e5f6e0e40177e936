package dev.slipway.gateway.archive;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** Writes the archive. Gateways of one release write the same bytes, so a download may go on at another. */
final class Packer {

    private static final String TOP = "slipway-node/";
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int PROGRAM = 0100755;
    private static final int DATA = 0100644;

    /** In the past, since tar complains of a time that a node's clock has not reached. */
    private static final FileTime TIME = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

    private Packer() {}

    /** @param files relative to the installation */
    static void pack(Path home, List<Path> files, OutputStream out) throws IOException {
        try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(out, BUFFER_BYTES))) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Path file : files) {
                Optional<Pattern> unused = NodeContents.unusedEntriesOf(file);
                if (unused.isPresent()) {
                    byte[] jar = without(unused.get(), home.resolve(file));
                    tar.putArchiveEntry(entry(file, jar.length));
                    tar.write(jar);
                } else {
                    tar.putArchiveEntry(entry(file, Files.size(home.resolve(file))));
                    Files.copy(home.resolve(file), tar);
                }
                tar.closeArchiveEntry();
            }
        }
    }

    private static TarArchiveEntry entry(Path file, long size) {
        var entry = new TarArchiveEntry(TOP + file);
        entry.setSize(size);
        entry.setMode(file.startsWith("bin") ? PROGRAM : DATA);
        entry.setLastModifiedTime(TIME);
        return entry;
    }

    /** The other entries are copied as they are, still compressed. */
    private static byte[] without(Pattern unused, Path jar) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (ZipFile whole = ZipFile.builder().setPath(jar).get();
                var trimmed = new ZipArchiveOutputStream(bytes)) {
            whole.copyRawEntries(
                    trimmed, entry -> !unused.matcher(entry.getName()).matches());
        }
        return bytes.toByteArray();
    }
}
