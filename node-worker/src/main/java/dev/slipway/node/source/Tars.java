package dev.slipway.node.source;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.attribute.FileTime;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Writes the archives in which trees reach the drivers. An entry has nothing of this machine's, and belongs to root. */
public final class Tars {

    private Tars() {}

    public static TarArchiveOutputStream writer(OutputStream out) {
        var tar = new TarArchiveOutputStream(new BufferedOutputStream(out, 64 << 10), "UTF-8");
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
        return tar;
    }

    public static TarArchiveEntry file(String name, int mode, long size, FileTime modified) {
        TarArchiveEntry entry = entry(name, TarConstants.LF_NORMAL, mode, modified);
        entry.setSize(size);
        return entry;
    }

    public static TarArchiveEntry folder(String name, int mode, FileTime modified) {
        return entry(name + "/", TarConstants.LF_DIR, mode, modified);
    }

    public static TarArchiveEntry link(String name, String target, FileTime modified) {
        TarArchiveEntry entry = entry(name, TarConstants.LF_SYMLINK, 0777, modified);
        entry.setLinkName(target);
        return entry;
    }

    /** For an entry that has no content. */
    public static void addEmpty(TarArchiveOutputStream tar, TarArchiveEntry entry) throws IOException {
        tar.putArchiveEntry(entry);
        tar.closeArchiveEntry();
    }

    private static TarArchiveEntry entry(String name, byte type, int mode, FileTime modified) {
        var entry = new TarArchiveEntry(name, type);
        entry.setMode(mode);
        entry.setLastModifiedTime(modified);
        return entry;
    }
}
