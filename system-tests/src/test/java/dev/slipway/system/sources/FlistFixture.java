package dev.slipway.system.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.system.harness.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.jcajce.provider.digest.Blake2b;
import org.xerial.snappy.Snappy;

/** Makes an {@code .fl} file and its blocks by the format's description, and serves them on loopback. */
final class FlistFixture implements AutoCloseable {

    static final int BLOCK = 512 << 10;

    /** By path. */
    final Map<String, byte[]> served = new ConcurrentHashMap<>();

    /** The paths of the blocks that have been sent. */
    final List<String> sent = new CopyOnWriteArrayList<>();

    /** Whether blocks are sent only to a request with a login. */
    volatile boolean storesAskForALogin;

    private final Path file = Program.newFolder("flist").resolve("app.fl");
    private final Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
    private final HttpServer http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private long inodes;

    /** It has two stores, of which the second keeps its blocks in no folders. */
    FlistFixture() throws IOException, SQLException {
        sql("create table inode (ino integer primary key, parent, name, size, uid, gid, mode, rdev, ctime, mtime)");
        sql("create table extra (ino integer primary key, data)");
        sql("create table block (ino, id, key)");
        sql("create table route (start, end, url)");
        sql(
                "insert into route values (0, 255, 'ipfs://127.0.0.1:1'), (0, 127, ?), (128, 255, ?)",
                url("/low"),
                url("/high/"));
        inode(0, "/", 0040755, 0);
        http.createContext("/", this::answer);
        http.start();
    }

    long folder(long parent, String name) throws SQLException {
        return inode(parent, name, 0040755, 0);
    }

    void file(long parent, String name, byte[] content) throws SQLException, GeneralSecurityException, IOException {
        long ino = inode(parent, name, 0100755, content.length);
        for (int start = 0; start < content.length; start += BLOCK) {
            byte[] plain = Arrays.copyOfRange(content, start, Math.min(content.length, start + BLOCK));
            byte[] key = blake2b(plain);
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, key, 0, 12));
            byte[] stored = cipher.doFinal(Snappy.compress(plain));
            byte[] id = blake2b(stored);
            String hex = HexFormat.of().formatHex(id);
            served.put(id[0] >= 0 ? "/low/" + hex.substring(0, 2) + "/" + hex : "/high/" + hex, stored);
            sql("insert into block values (?, ?, ?)", ino, id, key);
        }
    }

    void link(long parent, String name, String target) throws SQLException {
        sql("insert into extra values (?, ?)", inode(parent, name, 0120777, target.length()), target.getBytes(UTF_8));
    }

    long inode(long parent, String name, int mode, long size) throws SQLException {
        sql(
                "insert into inode values (?, ?, ?, ?, 1000, 1000, ?, 0, 0, 1700000000)",
                ++inodes,
                parent,
                name,
                size,
                mode);
        return inodes;
    }

    void sql(String statement, Object... values) throws SQLException {
        try (PreparedStatement prepared = database.prepareStatement(statement)) {
            for (int index = 0; index < values.length; index++) {
                prepared.setObject(index + 1, values[index]);
            }
            prepared.executeUpdate();
        }
    }

    /** Of the file as it is when it is asked for. */
    String url() {
        return url("/app.fl");
    }

    byte[] content() throws IOException {
        return Files.readAllBytes(file);
    }

    @Override
    public void close() throws SQLException {
        http.stop(0);
        database.close();
    }

    private String url(String path) {
        return "http://127.0.0.1:" + http.getAddress().getPort() + path;
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            byte[] body = path.equals("/app.fl") ? content() : served.get(path);
            if (served.containsKey(path)) {
                if (storesAskForALogin && !exchange.getRequestHeaders().containsKey("Authorization")) {
                    exchange.sendResponseHeaders(401, -1);
                    return;
                }
                sent.add(path);
            }
            exchange.sendResponseHeaders(body == null ? 404 : 200, body == null ? -1 : body.length);
            exchange.getResponseBody().write(body == null ? new byte[0] : body);
        }
    }

    private static byte[] blake2b(byte[] bytes) {
        return new Blake2b.Blake2b256().digest(bytes);
    }
}
