package dev.slipway.node.driver.container.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.origin.Credentials;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A registry and its token server on loopback, for what a real one cannot be made to do. */
public final class FakeRegistry implements AutoCloseable {

    public static final String OCI = "application/vnd.oci.image.";
    static final String ARCHITECTURE =
            Platform.ofNode(System.getProperty("os.arch")).architecture();

    final List<String> requests = new CopyOnWriteArrayList<>();
    final AtomicInteger tokensIssued = new AtomicInteger();

    /** What it asks for, or null to let everyone in. */
    volatile @Nullable String challenge;

    /** What the token server wants to see, or null for nothing. */
    volatile @Nullable String login;

    volatile Predicate<String> admits = header -> header.equals("Bearer t" + tokensIssued.get());

    private final Map<String, byte[]> content = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    public FakeRegistry() throws IOException {
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    public String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** Stores content under its digest, in every repository, and gives its descriptor. */
    Map<String, Object> put(String mediaType, byte[] bytes) {
        content.put(digestOf(bytes), bytes);
        return Map.of("mediaType", mediaType, "digest", digestOf(bytes), "size", bytes.length);
    }

    Map<String, Object> put(String mediaType, Map<String, ?> json) {
        return put(mediaType, Documents.JSON.writeValueAsBytes(json));
    }

    /** An OCI image of these plain tar files, for this machine. */
    public Map<String, Object> image(Map<String, ?> config, byte[]... layers) {
        return image(ARCHITECTURE, config, layers);
    }

    Map<String, Object> image(String architecture, Map<String, ?> config, byte[]... layers) {
        List<String> diffs = Stream.of(layers).map(FakeRegistry::digestOf).toList();
        return put(
                OCI + "manifest.v1+json",
                Map.of(
                        "schemaVersion", 2,
                        "config",
                                put(
                                        OCI + "config.v1+json",
                                        Map.of(
                                                "os",
                                                "linux",
                                                "architecture",
                                                architecture,
                                                "config",
                                                config,
                                                "history",
                                                Collections.nCopies(
                                                        layers.length, Map.of("created", "2020-01-01T00:00:00Z")),
                                                "rootfs",
                                                Map.of("type", "layers", "diff_ids", diffs))),
                        "layers",
                                Stream.of(layers)
                                        .map(layer -> put(OCI + "layer.v1.tar", layer))
                                        .toList()));
    }

    /** The image's configuration, with a layer that it does not describe. */
    public Map<String, Object> withOtherLayer(Map<String, Object> manifest, byte[] layer) {
        Object config =
                Documents.JSON.readTree(content.get(manifest.get("digest"))).path("config");
        return put(
                OCI + "manifest.v1+json",
                Map.of("schemaVersion", 2, "config", config, "layers", List.of(put(OCI + "layer.v1.tar", layer))));
    }

    /** Gives the image's full name. */
    public String tag(String tag, Map<String, Object> manifest) {
        content.put(tag, content.get(manifest.get("digest")));
        return host() + "/team/app:" + tag;
    }

    void replace(String digest, byte[] bytes) {
        content.put(digest, bytes);
    }

    static String digestOf(byte[] bytes) {
        try {
            return "sha256:"
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        requests.add((isHead(exchange) ? "HEAD " : "") + exchange.getRequestURI());
        String shown = Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
        byte[] body = content.get(path.substring(path.lastIndexOf('/') + 1));
        if (path.equals("/token")) {
            boolean known = login == null || shown.equals(Credentials.basicHeader(login));
            send(
                    exchange,
                    known ? 200 : 401,
                    ("{\"access_token\": \"t" + tokensIssued.incrementAndGet() + "\"}").getBytes(UTF_8));
        } else if (challenge != null && !admits.test(shown)) {
            exchange.getResponseHeaders().set("WWW-Authenticate", challenge);
            send(exchange, 401, new byte[1]);
        } else if (body == null
                || (path.contains("/manifests/")
                        && !exchange.getRequestHeaders().getFirst("Accept").contains(OCI + "index"))) {
            send(exchange, 404, new byte[1]);
        } else {
            exchange.getResponseHeaders().set("Docker-Content-Digest", digestOf(body));
            send(exchange, 200, body);
        }
    }

    private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, isHead(exchange) ? -1 : body.length);
            if (!isHead(exchange)) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private static boolean isHead(HttpExchange exchange) {
        return exchange.getRequestMethod().equals("HEAD");
    }
}
