package dev.slipway.node.source.flist;

import dev.slipway.node.failure.StepFailure;
import dev.slipway.node.source.Tars;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.sqlite.SQLiteConfig;

/**
 * What an flist of either format says, none of which can be trusted.
 *
 * @param entries each folder before what is in it; without devices, pipes and sockets
 */
record Flist(List<Flist.Entry> entries, List<Flist.Route> routes) {

    static final int FOLDER = 0040000;
    static final int FILE = 0100000;
    static final int LINK = 0120000;
    static final int MAX_ROUTES = 1024;

    private static final int TYPE = 0170000;
    private static final int MAX_PATH = 4096;
    private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[^/\\x00]{1,255}");

    /** A file, a folder or a link, with the blocks of a file in their order. */
    record Entry(TarArchiveEntry header, List<Block> blocks) {}

    /** A store for the blocks whose IDs, in hex, start with anything from {@code first} to {@code last}. */
    record Route(String first, String last, String url) {

        boolean has(Block block) {
            return first.compareTo(block.id()) <= 0
                    && (block.id().compareTo(last) <= 0 || block.id().startsWith(last));
        }
    }

    /** @param modified in seconds */
    record Inode(long size, long uid, long gid, int mode, long modified, String target) {

        int type() {
            return mode & TYPE;
        }
    }

    static Flist of(List<Entry> entries, List<Route> routes) throws StepFailure {
        if (entries.isEmpty()) {
            throw bad("an flist with files in it", "an empty one");
        }
        return new Flist(entries, routes);
    }

    /** Each block once, with its share of its file's bytes. An flist does not say how large a block is. */
    Map<Block, Long> blocks() {
        Map<Block, Long> shares = new LinkedHashMap<>();
        for (Entry entry : entries) {
            long size = entry.header().getSize();
            int count = entry.blocks().size();
            for (int index = 0; index < count; index++) {
                shares.putIfAbsent(entry.blocks().get(index), size * (index + 1) / count - size * index / count);
            }
        }
        return shares;
    }

    /** Each of these must be a plain table, since a view could compute for ever. */
    static Connection open(Path file, List<String> tables) throws SQLException, StepFailure, IOException {
        try (InputStream in = Files.newInputStream(file)) {
            if (!new String(in.readNBytes(16), StandardCharsets.ISO_8859_1).equals("SQLite format 3\0")) {
                throw bad("an flist, which is SQLite or an archive of that,", "other bytes");
            }
        }
        var settings = new SQLiteConfig();
        settings.setReadOnly(true);
        Connection database = settings.createConnection("jdbc:sqlite:" + file.toUri() + "?immutable=1");
        try (PreparedStatement plain = database.prepareStatement(
                "select 1 from sqlite_master where type = 'table' and name = ? and sql not like 'create virtual%'")) {
            for (String table : tables) {
                plain.setString(1, table);
                if (!plain.executeQuery().next()) {
                    throw bad("an flist", "a database without the table '" + table + "'");
                }
            }
            return database;
        } catch (SQLException | StepFailure e) {
            database.close();
            throw e;
        }
    }

    /** @param folder empty, or with a slash at its end */
    static String pathOf(String folder, String name) throws StepFailure {
        if (!NAME.matcher(name).matches() || folder.length() + name.length() > MAX_PATH) {
            throw bad("names that stay inside the tree and that a file system can hold", quoted(folder + name));
        }
        return folder + name;
    }

    static Optional<Entry> entry(Inode inode, String path, List<Block> blocks) throws StepFailure {
        int type = inode.type();
        if (type == FILE && (inode.size() < 0 || inode.size() > (long) blocks.size() * Block.MAX_PLAIN_BYTES)) {
            throw bad("blocks for the " + inode.size() + " bytes of " + quoted(path), blocks.size() + " of them");
        } else if (inode.target().length() > MAX_PATH) {
            throw bad("links that a file system can hold", quoted(path));
        }
        FileTime modified = FileTime.from(Math.max(0, Math.min(inode.modified(), 1L << 32)), TimeUnit.SECONDS);
        TarArchiveEntry header = switch (type) {
            case FILE -> Tars.file(path, inode.mode() & ~TYPE, inode.size(), modified);
            case FOLDER -> Tars.folder(path, inode.mode() & ~TYPE, modified);
            case LINK -> Tars.link(path, inode.target(), modified);
            default -> null;
        };
        if (header == null) {
            return Optional.empty();
        }
        header.setUserId(inode.uid());
        header.setGroupId(inode.gid());
        return Optional.of(new Entry(header, type == FILE ? blocks : List.of()));
    }

    static void requireAtMost(int count, int limit, String what) throws StepFailure {
        if (count > limit) {
            throw bad(
                    "at most " + limit + " " + what
                            + (what.equals("routes") ? "" : " (slipway.node.flist.max-entries)"),
                    "more");
        }
    }

    static StepFailure unreadable(Exception cause) {
        return bad(
                "a whole flist",
                "a database that cannot be read as one (" + quoted(String.valueOf(cause.getMessage())) + ")");
    }

    static StepFailure bad(String expected, String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected " + expected + " and found " + found);
    }

    static String quoted(String name) {
        String plain = name.replaceAll("\\p{C}", "?");
        return "'" + plain.substring(0, Math.min(plain.length(), 200)) + "'";
    }
}
