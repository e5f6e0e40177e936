package dev.slipway.node.unpack;

import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an archive says about one file or folder.
 *
 * @param name with {@code /} between its parts, and not to be trusted
 * @param mode as in Unix; only the nine permission bits are kept, so never setuid
 */
record Entry(String name, int mode, @Nullable FileTime modified) {

    static Set<PosixFilePermission> permissions(int mode) {
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        int bit = 0400;
        for (PosixFilePermission permission : PosixFilePermission.values()) {
            if ((mode & bit) != 0) {
                permissions.add(permission);
            }
            bit >>= 1;
        }
        return permissions;
    }
}
