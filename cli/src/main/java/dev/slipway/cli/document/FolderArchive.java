package dev.slipway.cli.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Packs a folder so that the same content always gives the same bytes, and so is not a change. Only names, contents,
 * links and whether a file is executable count; times, owners and the umask do not. {@code .git} is left out.
 */
final class FolderArchive {

    /** Not the epoch, which zip tools refuse. */
    private static final FileTime FIXED_TIME = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

    private static final int EXECUTABLE = 0755;
    private static final int ORDINARY = 0644;

    static final Filter ALL = path -> true;

    /** Each path is relative to the folder. */
    interface Filter {
        boolean keeps(String path);

        default boolean mayKeepBelow(String folder) {
            return keeps(folder);
        }
    }

    private FolderArchive() {}

    static void write(Path folder, Path archive, Filter filter) throws IOException {
        try (OutputStream file = Files.newOutputStream(archive);
                TarArchiveOutputStream tar =
                        new TarArchiveOutputStream(new GZIPOutputStream(file, 1 << 16), UTF_8.name())) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
            addChildren(tar, folder, "", archive, filter);
        }
    }

    private static void addChildren(TarArchiveOutputStream tar, Path folder, String prefix, Path archive, Filter filter)
            throws IOException {
        List<Path> children;
        try (Stream<Path> listing = Files.list(folder)) {
            children = listing.filter(child -> !child.endsWith(".git") && !child.endsWith(archive.getFileName()))
                    .sorted()
                    .toList();
        }
        for (Path child : children) {
            PosixFileAttributes attributes =
                    Files.readAttributes(child, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            String name = prefix + child.getFileName();
            if (filter.keeps(name)) {
                tar.putArchiveEntry(entry(child, name, attributes));
                if (attributes.isRegularFile()) {
                    Files.copy(child, tar);
                }
                tar.closeArchiveEntry();
            }
            if (attributes.isDirectory() && filter.mayKeepBelow(name)) {
                addChildren(tar, child, name + "/", archive, filter);
            }
        }
    }

    private static TarArchiveEntry entry(Path file, String name, PosixFileAttributes attributes) throws IOException {
        TarArchiveEntry entry;
        if (attributes.isSymbolicLink()) {
            entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
            entry.setLinkName(Files.readSymbolicLink(file).toString());
        } else if (attributes.isDirectory()) {
            entry = new TarArchiveEntry(name + "/");
        } else if (attributes.isRegularFile()) {
            entry = new TarArchiveEntry(name);
            entry.setSize(attributes.size());
        } else {
            throw new IOException(name + " is not a file, a folder or a link");
        }
        boolean executable =
                !attributes.isRegularFile() || attributes.permissions().contains(PosixFilePermission.OWNER_EXECUTE);
        entry.setMode(executable ? EXECUTABLE : ORDINARY);
        entry.setModTime(FIXED_TIME);
        entry.setUserName("");
        return entry;
    }
}
