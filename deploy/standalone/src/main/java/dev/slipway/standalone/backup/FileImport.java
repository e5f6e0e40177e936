package dev.slipway.standalone.backup;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.folder.PrivateFolders;
import dev.slipway.standalone.CannotRunException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/**
 * Puts one section's files into a folder. Each gets its name only when it is whole, so a restore that was killed leaves
 * nothing that the next one would refuse.
 */
record FileImport(BackupFile backup, Section section, Path folder) {

    /** Gateways take it for a partial upload, and delete it in time. */
    private static final String DRAFT = "upload-restore";

    void requireNothingElse() throws IOException {
        for (String name : section.filesIn(folder)) {
            if (!name.equals(DRAFT) && !backup.has(section, name, folder.resolve(name))) {
                throw new CannotRunException(
                        "Expected %s to be empty and found %s, which is not from this backup. Nothing was changed."
                                .formatted(folder, name));
            }
        }
    }

    /** @param model the folder whose group, if that may write to it, also gets to use these files */
    void run(Path model) throws IOException {
        PosixFileAttributes sharing = Files.readAttributes(PrivateFolders.forWriters(model), PosixFileAttributes.class);
        Set<Path> changed = new HashSet<>();
        for (String name : backup.filesOf(section)) {
            Path file = folder.resolve(name);
            makeFolder(requireNonNull(file.getParent()), sharing, changed);
            Path draft = folder.resolve(DRAFT);
            Files.deleteIfExists(draft);
            try (InputStream content = backup.contentOf(section, name);
                    var channel = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                share(draft, sharing, "rw-------", "rw-r-----");
                content.transferTo(Channels.newOutputStream(channel));
                channel.force(true);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            changed.add(file.getParent());
        }
        for (Path directory : changed) {
            try (var entries = FileChannel.open(directory)) {
                entries.force(true);
            }
        }
    }

    private static void makeFolder(Path path, PosixFileAttributes sharing, Set<Path> changed) throws IOException {
        if (!Files.isDirectory(path)) {
            Path parent = requireNonNull(path.getParent());
            makeFolder(parent, sharing, changed);
            share(Files.createDirectory(path), sharing, "rwx------", "rwxrwx---");
            changed.add(parent);
        }
    }

    private static void share(Path path, PosixFileAttributes sharing, String alone, String withTheGroup)
            throws IOException {
        var attributes = Files.getFileAttributeView(path, PosixFileAttributeView.class);
        boolean ofAGroup = sharing.permissions().contains(PosixFilePermission.GROUP_WRITE);
        if (ofAGroup) {
            attributes.setGroup(sharing.group());
        }
        attributes.setPermissions(PosixFilePermissions.fromString(ofAGroup ? withTheGroup : alone));
    }
}
