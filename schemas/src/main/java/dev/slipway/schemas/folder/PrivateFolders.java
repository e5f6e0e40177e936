package dev.slipway.schemas.folder;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps other users out of folders that hold plans, credentials, output or uploads. Each method returns its folder. */
public final class PrivateFolders {

    private static final Logger log = LoggerFactory.getLogger(PrivateFolders.class);

    /** Unlike a set of permissions, the mode includes the setgid bit that a shared folder depends on. */
    private static final String MODE = "unix:mode";

    private static final int ALL_BITS = 07777;
    private static final int STICKY = 01000;
    private static final int GROUP = 070;
    private static final int GROUP_WRITES = 020;
    private static final int OTHERS = 07;

    private PrivateFolders() {}

    /** Makes the folder if it is missing, and its owner's alone in any case. */
    public static Path forOwner(Path folder) throws IOException {
        return close(folder, modeOf(create(folder)), GROUP | OTHERS);
    }

    /** The same, except that a group that may write to the folder keeps it: that is how services of several users share one. */
    public static Path forWriters(Path folder) throws IOException {
        int mode = modeOf(create(folder));
        return close(folder, mode, (mode & GROUP_WRITES) == 0 ? GROUP | OTHERS : OTHERS);
    }

    private static Path create(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            return folder;
        }
        Files.createDirectories(folder.toAbsolutePath().resolve("..").normalize());
        return Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    private static int modeOf(Path folder) throws IOException {
        return (int) Files.getAttribute(folder, MODE) & ALL_BITS;
    }

    private static Path close(Path folder, int mode, int unwanted) throws IOException {
        if ((mode & unwanted) == 0) {
            return folder;
        }
        if ((mode & STICKY) != 0) {
            // Such as /tmp, which others need.
            log.warn("{} is meant for all users, and stays open to them; a folder inside it would not", folder);
            return folder;
        }
        try {
            Files.setAttribute(folder, MODE, mode & ~unwanted);
        } catch (FileSystemException e) {
            // A mounted volume may belong to root, or have no modes.
            log.warn("Could not close {} to other users: {}", folder, e.toString());
        }
        return folder;
    }
}
