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
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * What an {@code .fl} file says, none of which can be trusted.
 *
 * @param entries each folder before what is in it; without devices, pipes and sockets
 */
record Flist(List<Flist.Entry> entries, List<Flist.Route> routes) {

    private static final int TYPE = 0170000;
    private static final int FOLDER = 0040000;
    private static final int FILE = 0100000;
    private static final int LINK = 0120000;
    private static final long ROOT = 1;
    private static final int MAX_PATH = 4096;
    private static final int MAX_ROUTES = 1024;
    private static final List<String> TABLES = List.of("inode", "extra", "block", "route");
    private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[^/\\x00]{1,255}");

    /** A file, a folder or a link, with the blocks of a file in their order. */
    record Entry(TarArchiveEntry header, List<Block> blocks) {}

    /** A store for the blocks whose ID starts with a byte from {@code first} to {@code last}, both included. */
    record Route(int first, int last, String url) {

        boolean has(Block block) {
            return first <= block.firstByte() && block.firstByte() <= last;
        }
    }

    private record Inode(
            long ino, String name, long size, long uid, long gid, int mode, long modified, String target) {}

    static Flist read(Path file, int maxEntries) throws StepFailure, IOException {
        requireSqlite(file);
        var settings = new SQLiteConfig();
        settings.setReadOnly(true);
        try (Connection database = settings.createConnection("jdbc:sqlite:" + file.toUri() + "?immutable=1")) {
            var reader = new Reader(database, maxEntries);
            reader.requireTables();
            return new Flist(reader.entries(), reader.routes());
        } catch (SQLException e) {
            throw bad(
                    "a whole .fl file",
                    "a database that cannot be read as one ("
                            + String.valueOf(e.getMessage()).replaceAll("\\p{C}", " ") + ")");
        }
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

    static StepFailure bad(String expected, String found) {
        return new StepFailure(ErrorCode.BAD_ARTIFACT, "expected " + expected + " and found " + found);
    }

    static String quoted(String name) {
        String plain = name.replaceAll("\\p{C}", "?");
        return "'" + plain.substring(0, Math.min(plain.length(), 200)) + "'";
    }

    private static void requireSqlite(Path file) throws StepFailure, IOException {
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(16), StandardCharsets.ISO_8859_1);
            if (!start.equals("SQLite format 3\0")) {
                throw bad(
                        "an .fl file, which is SQLite,",
                        start.startsWith("\037\213")
                                ? "a gzip archive, as the older .flist format is, which is not supported"
                                : "other bytes");
            }
        }
    }

    private record Reader(Connection database, int maxEntries) {

        /** A view could compute for ever. */
        void requireTables() throws SQLException, StepFailure {
            List<String> found = new ArrayList<>();
            each(
                    "select name from sqlite_master where type = 'table' and sql not like 'create virtual%'",
                    MAX_ROUTES, "tables", row -> found.add(row.getString(1)));
            for (String table : TABLES) {
                if (!found.contains(table)) {
                    throw bad("an .fl file", "a database without the table '" + table + "'");
                }
            }
        }

        List<Route> routes() throws SQLException, StepFailure {
            List<Route> routes = new ArrayList<>();
            each(
                    "select start, \"end\", substr(url, 1, 4096) from route order by rowid",
                    MAX_ROUTES,
                    "routes",
                    row -> routes.add(new Route(row.getInt(1), row.getInt(2), text(row, 3))));
            return routes;
        }

        List<Entry> entries() throws SQLException, StepFailure {
            Map<Long, List<Inode>> children = children();
            Map<Long, List<Block>> blocks = blocks();
            List<Entry> entries = new ArrayList<>();
            Deque<Map.Entry<Long, String>> folders = new ArrayDeque<>(List.of(Map.entry(ROOT, "")));
            while (!folders.isEmpty()) {
                Map.Entry<Long, String> folder = folders.remove();
                // Taken out, so that no folder is walked twice, whatever the parents say.
                for (Inode inode : Objects.requireNonNullElse(children.remove(folder.getKey()), List.<Inode>of())) {
                    String path = folder.getValue() + inode.name();
                    if (!NAME.matcher(inode.name()).matches() || path.length() > MAX_PATH) {
                        throw bad("names that stay inside the tree and that a file system can hold", quoted(path));
                    }
                    entry(inode, path, blocks.getOrDefault(inode.ino(), List.of()))
                            .ifPresent(entries::add);
                    if ((inode.mode() & TYPE) == FOLDER) {
                        folders.add(Map.entry(inode.ino(), path + "/"));
                    }
                }
            }
            if (entries.isEmpty()) {
                throw bad("an flist with files in it", "an empty one");
            }
            return entries;
        }

        private static Optional<Entry> entry(Inode inode, String path, List<Block> blocks) throws StepFailure {
            int type = inode.mode() & TYPE;
            if (type == FILE && (inode.size() < 0 || inode.size() > (long) blocks.size() * Block.MAX_PLAIN_BYTES)) {
                throw bad("blocks for the " + inode.size() + " bytes of " + quoted(path), blocks.size() + " of them");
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

        private Map<Long, List<Inode>> children() throws SQLException, StepFailure {
            Map<Long, List<Inode>> children = new HashMap<>();
            each(
                    """
                    select parent, inode.ino, substr(name, 1, 256), size, uid, gid, mode, mtime, substr(data, 1, 4096)
                    from inode left join extra on extra.ino = inode.ino where inode.ino <> 1""",
                    maxEntries,
                    "entries (slipway.node.flist.max-entries)",
                    row -> children.computeIfAbsent(row.getLong(1), parent -> new ArrayList<>())
                            .add(new Inode(
                                    row.getLong(2),
                                    text(row, 3),
                                    row.getLong(4),
                                    row.getLong(5),
                                    row.getLong(6),
                                    row.getInt(7),
                                    row.getLong(8),
                                    text(row, 9))));
            return children;
        }

        private Map<Long, List<Block>> blocks() throws SQLException, StepFailure {
            Map<Long, List<Block>> blocks = new HashMap<>();
            each(
                    "select ino, substr(id, 1, 33), substr(\"key\", 1, 33) from block order by rowid",
                    maxEntries,
                    "blocks (slipway.node.flist.max-entries)",
                    row -> blocks.computeIfAbsent(row.getLong(1), ino -> new ArrayList<>())
                            .add(new Block(hex(row.getBytes(2)), hex(row.getBytes(3)))));
            return blocks;
        }

        private void each(String query, int limit, String what, Row reader) throws SQLException, StepFailure {
            try (Statement statement = database.createStatement();
                    ResultSet rows = statement.executeQuery(query)) {
                for (int count = 1; rows.next(); count++) {
                    if (count > limit) {
                        throw bad("at most " + limit + " " + what, "more");
                    }
                    reader.read(rows);
                }
            }
        }

        private static String text(ResultSet row, int column) throws SQLException {
            return Objects.requireNonNullElse(row.getString(column), "");
        }

        private static String hex(byte @Nullable [] hash) throws StepFailure {
            if (hash == null || hash.length != Block.HASH_BYTES) {
                throw bad("32 bytes as each block's ID and key", "another length");
            }
            return HexFormat.of().formatHex(hash);
        }
    }

    private interface Row {
        void read(ResultSet row) throws SQLException, StepFailure;
    }
}
