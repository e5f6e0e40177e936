package dev.slipway.node.source.flist;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.node.failure.StepFailure;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Reads a {@code .flist}: a tar.gz with a database of folders and owners, and perhaps with a {@code router.yaml}. The places of
 * the fields follow from model.capnp in ThreeFold's 0-fs.
 */
final class OlderFormat {

    private static final String DATABASE = "flistdb.sqlite3";
    private static final String ROUTER = "router.yaml";
    private static final int MAX_VALUE_BYTES = 32 << 20;
    private static final int MAX_ROUTER_BYTES = 64 << 10;

    /** These IDs are anything that the flist says, so none may look like the name of a cached block. */
    private static final int MAX_ID_BYTES = Block.HASH_BYTES - 1;

    private static final Pattern RANGE = Pattern.compile("(\\p{XDigit}{1,32})(?::(\\p{XDigit}{1,32}))?");

    /** As in 0-fs, for an owner that has only a name, or no record. */
    private static final long SOMEBODY = 1000;

    /** The cases of an inode's union. A fourth is a device, a pipe or a socket. */
    private static final List<Integer> TYPES = List.of(Flist.FOLDER, Flist.FILE, Flist.LINK);

    private record Owner(long uid, long gid, int mode) {}

    private final PreparedStatement values;
    private final int maxEntries;
    private final Map<String, Owner> owners = new HashMap<>();
    private final List<Flist.Entry> entries = new ArrayList<>();
    private int inodes;
    private int blocks;

    private OlderFormat(PreparedStatement values, int maxEntries) {
        this.values = values;
        this.maxEntries = maxEntries;
    }

    /** @param folder the archive, unpacked */
    static Flist read(Path folder, String defaultStore, int maxEntries) throws StepFailure, IOException {
        if (!Files.isRegularFile(folder.resolve(DATABASE))) {
            throw Flist.bad("an flist", "an archive without " + DATABASE + "; name a plain archive with 'url'");
        }
        try (Connection database = Flist.open(folder.resolve(DATABASE), List.of("entries"));
                PreparedStatement values = database.prepareStatement(
                        "select substr(value, 1, " + MAX_VALUE_BYTES + ") from entries where key = ?")) {
            var reader = new OlderFormat(values, maxEntries);
            reader.walk();
            Path router = folder.resolve(ROUTER);
            return Flist.of(
                    reader.entries,
                    Files.isRegularFile(router) ? routes(router) : List.of(new Flist.Route("", "", defaultStore)));
        } catch (SQLException | RuntimeException e) {
            throw Flist.unreadable(e);
        }
    }

    private void walk() throws SQLException, StepFailure, IOException {
        Deque<Map.Entry<String, String>> folders =
                new ArrayDeque<>(List.of(Map.entry("", Block.hash(new byte[0], Block.OLDER_HASH_BYTES))));
        while (!folders.isEmpty()) {
            Map.Entry<String, String> next = folders.remove();
            Struct folder = value(next.getValue())
                    .orElseThrow(() -> Flist.bad("the folder " + Flist.quoted("/" + next.getKey()), "no record of it"));
            if (!next.getKey().isEmpty()) {
                add(next.getKey(), Flist.FOLDER, owner(folder.text(4)), 0, folder.uint32(2), "", List.of());
            }
            for (Struct inode : folder.structs(2)) {
                Flist.requireAtMost(++inodes, maxEntries, "entries");
                String path = Flist.pathOf(next.getKey().isEmpty() ? "" : next.getKey() + "/", inode.text(0));
                int type = inode.uint16(4) < TYPES.size() ? TYPES.get(inode.uint16(4)) : 0;
                if (type == Flist.FOLDER) {
                    folders.add(Map.entry(path, inode.struct(1).text(0)));
                } else if (type != 0) {
                    add(
                            path,
                            type,
                            owner(inode.text(2)),
                            inode.int64(0, 0),
                            inode.uint32(3),
                            type == Flist.LINK ? inode.struct(1).text(0) : "",
                            type == Flist.FILE ? blocksOf(inode.struct(1)) : List.of());
                }
            }
        }
    }

    private void add(String path, int type, Owner owner, long size, long modified, String target, List<Block> content)
            throws StepFailure {
        Flist.entry(new Flist.Inode(size, owner.uid, owner.gid, type | owner.mode, modified, target), path, content)
                .ifPresent(entries::add);
    }

    private List<Block> blocksOf(Struct file) throws StepFailure {
        List<Block> content = new ArrayList<>();
        for (Struct block : file.structs(0)) {
            Flist.requireAtMost(++blocks, maxEntries, "blocks");
            byte[] id = block.data(0);
            byte[] key = block.data(1);
            if (id.length == 0 || id.length > MAX_ID_BYTES || key.length != Block.OLDER_HASH_BYTES) {
                throw Flist.bad("an ID and a key of 16 bytes for each block", "another length");
            }
            content.add(new Block(HexFormat.of().formatHex(id), HexFormat.of().formatHex(key)));
        }
        return content;
    }

    private Owner owner(String key) throws SQLException, IOException {
        Owner known = owners.get(key);
        if (known == null) {
            known = value(key)
                    .map(record -> new Owner(
                            number(record.int64(1, -1), record.text(0)),
                            number(record.int64(2, -1), record.text(1)),
                            record.uint16(0) & 07777))
                    .orElse(new Owner(SOMEBODY, SOMEBODY, 0400));
            owners.put(key, known);
        }
        return known;
    }

    private static long number(long given, String name) {
        return given >= 0
                ? given
                : name.equals("root") ? 0 : name.matches("\\d{1,9}") ? Long.parseLong(name) : SOMEBODY;
    }

    private Optional<Struct> value(String key) throws SQLException, IOException {
        values.setString(1, key);
        try (ResultSet row = values.executeQuery()) {
            return row.next() ? Optional.of(Struct.rootOf(row.getBytes(1))) : Optional.empty();
        }
    }

    /** As nodes, since YAML would take a range such as 10:59 for a number. */
    private static List<Flist.Route> routes(Path file) throws StepFailure, IOException {
        if (Files.size(file) > MAX_ROUTER_BYTES) {
            throw Flist.bad("a " + ROUTER + " of at most 64 KiB", "a larger one");
        }
        try (Reader text = Files.newBufferedReader(file)) {
            Map<String, Node> router = mapping(new Yaml().compose(text));
            List<Flist.Route> routes = new ArrayList<>();
            for (Node pool :
                    router.get("lookup") instanceof SequenceNode lookup ? lookup.getValue() : List.<Node>of()) {
                for (Map.Entry<String, Node> rule :
                        mapping(mapping(router.get("pools")).get(text(pool))).entrySet()) {
                    Matcher range = RANGE.matcher(rule.getKey().toLowerCase(Locale.ROOT));
                    if (!range.matches() || routes.size() == Flist.MAX_ROUTES) {
                        throw Flist.bad(
                                "at most " + Flist.MAX_ROUTES + " ranges such as 00:FF in " + ROUTER,
                                Flist.quoted(rule.getKey()));
                    }
                    routes.add(new Flist.Route(
                            range.group(1), requireNonNullElse(range.group(2), range.group(1)), text(rule.getValue())));
                }
            }
            return routes;
        } catch (YAMLException e) {
            throw Flist.bad("YAML in " + ROUTER, "other text");
        }
    }

    private static Map<String, Node> mapping(@Nullable Node node) {
        Map<String, Node> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode mapping) {
            mapping.getValue().forEach(entry -> entries.put(text(entry.getKeyNode()), entry.getValueNode()));
        }
        return entries;
    }

    private static String text(Node node) {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }
}
