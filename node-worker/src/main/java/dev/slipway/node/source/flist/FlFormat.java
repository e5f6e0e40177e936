package dev.slipway.node.source.flist;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads an {@code .fl} file, by the schema of ThreeFold's rfs. */
record FlFormat(Connection database, int maxEntries) {

    private static final long ROOT = 1;

    private record Child(long ino, String name, Flist.Inode inode) {}

    private interface Row {
        void read(ResultSet row) throws SQLException, StepFailure;
    }

    static Flist read(Path file, int maxEntries) throws StepFailure, IOException {
        try (Connection database = Flist.open(file, List.of("inode", "extra", "block", "route"))) {
            var reader = new FlFormat(database, maxEntries);
            return Flist.of(reader.entries(), reader.routes());
        } catch (SQLException e) {
            throw Flist.unreadable(e);
        }
    }

    private List<Flist.Route> routes() throws SQLException, StepFailure {
        List<Flist.Route> routes = new ArrayList<>();
        each(
                "select printf('%02x', start), printf('%02x', \"end\"), substr(url, 1, 4096) from route order by rowid",
                Flist.MAX_ROUTES,
                "routes",
                row -> routes.add(new Flist.Route(text(row, 1), text(row, 2), text(row, 3))));
        return routes;
    }

    private List<Flist.Entry> entries() throws SQLException, StepFailure {
        Map<Long, List<Child>> children = children();
        Map<Long, List<Block>> blocks = blocks();
        List<Flist.Entry> entries = new ArrayList<>();
        Deque<Map.Entry<Long, String>> folders = new ArrayDeque<>(List.of(Map.entry(ROOT, "")));
        while (!folders.isEmpty()) {
            Map.Entry<Long, String> folder = folders.remove();
            // Taken out, so that no folder is walked twice, whatever the parents say.
            for (Child child : requireNonNullElse(children.remove(folder.getKey()), List.<Child>of())) {
                String path = Flist.pathOf(folder.getValue(), child.name);
                Flist.entry(child.inode, path, blocks.getOrDefault(child.ino, List.of()))
                        .ifPresent(entries::add);
                if (child.inode.type() == Flist.FOLDER) {
                    folders.add(Map.entry(child.ino, path + "/"));
                }
            }
        }
        return entries;
    }

    private Map<Long, List<Child>> children() throws SQLException, StepFailure {
        Map<Long, List<Child>> children = new HashMap<>();
        each(
                """
                select parent, inode.ino, substr(name, 1, 256), size, uid, gid, mode, mtime, substr(data, 1, 4096)
                from inode left join extra on extra.ino = inode.ino where inode.ino <> 1""",
                maxEntries,
                "entries",
                row -> children.computeIfAbsent(row.getLong(1), parent -> new ArrayList<>())
                        .add(new Child(
                                row.getLong(2),
                                text(row, 3),
                                new Flist.Inode(
                                        row.getLong(4),
                                        row.getLong(5),
                                        row.getLong(6),
                                        row.getInt(7),
                                        row.getLong(8),
                                        text(row, 9)))));
        return children;
    }

    private Map<Long, List<Block>> blocks() throws SQLException, StepFailure {
        Map<Long, List<Block>> blocks = new HashMap<>();
        each(
                "select ino, substr(id, 1, 33), substr(\"key\", 1, 33) from block order by rowid",
                maxEntries,
                "blocks",
                row -> blocks.computeIfAbsent(row.getLong(1), ino -> new ArrayList<>())
                        .add(new Block(hex(row.getBytes(2)), hex(row.getBytes(3)))));
        return blocks;
    }

    private void each(String query, int limit, String what, Row reader) throws SQLException, StepFailure {
        try (Statement statement = database.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            for (int count = 1; rows.next(); count++) {
                Flist.requireAtMost(count, limit, what);
                reader.read(rows);
            }
        }
    }

    private static String text(ResultSet row, int column) throws SQLException {
        return requireNonNullElse(row.getString(column), "");
    }

    private static String hex(byte @Nullable [] hash) throws StepFailure {
        if (hash == null || hash.length != Block.HASH_BYTES) {
            throw Flist.bad("32 bytes as each block's ID and key", "another length");
        }
        return HexFormat.of().formatHex(hash);
    }
}
