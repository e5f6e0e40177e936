package dev.slipway.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A real {@code docker-registry} on loopback that wants a login, behind a link that can be slowed down. */
public final class Registry implements AutoCloseable {

    public static final String LOGIN = "ci:letmein";

    private static final String PASSWORDS = "ci:$2b$04$c/ssXR5ogl2nOr2fmxITj.U7nrdMsuhUm7iJthoKRqT24zYXKI5zy";
    private static final String DOCKER = "application/vnd.docker.";
    private static final String ARCHITECTURE = System.getProperty("os.arch").replace("aarch64", "arm64");

    private final HttpClient http = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    private final Path folder = Program.newFolder("registry");
    private final int port = Program.freePort();
    private final Link link = new Link(port);
    private final Process server;
    private final byte[] busybox;
    private int level = 1;

    /** @param digest that of its index, without a prefix */
    public record Image(String name, String digest) {}

    public Registry() throws IOException, InterruptedException {
        this("");
    }

    /** @param more further lines for its settings */
    public Registry(String more) throws IOException, InterruptedException {
        Path root = folder.resolve("busybox");
        Files.copy(
                Path.of("/bin/busybox"),
                Files.createDirectories(root.resolve("bin")).resolve("sh"));
        busybox = tar(root);
        Path settings = Files.writeString(folder.resolve("settings.yml"), """
                version: 0.1
                storage: {filesystem: {rootdirectory: blobs}}
                http: {addr: "127.0.0.1:%d"}
                auth: {htpasswd: {realm: test, path: passwords}}
                """.formatted(port) + more);
        Files.writeString(folder.resolve("passwords"), PASSWORDS);
        server = new ProcessBuilder("docker-registry", "serve", settings.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output.txt").toFile())
                .start();
        Patience.await("the registry answers").until(Api.at("127.0.0.1:" + port)::answers);
    }

    /** Whether the server is there, and a busybox that needs no libraries. */
    public static boolean isInstalled() {
        String check = "command -v docker-registry && test -x /bin/busybox && ! ldd /bin/busybox";
        return Unchecked.get(() -> new ProcessBuilder("sh", "-c", check).start().waitFor()) == 0;
    }

    /** For later pushes. It is the quickest otherwise. */
    public void compressAt(int gzipLevel) {
        level = gzipLevel;
    }

    public Link link() {
        return link;
    }

    /** Pushes busybox as Docker would, with a second layer that holds {@code /www/index.html} and this much noise. */
    public Image push(String tag, String page, int noiseBytes) throws IOException, InterruptedException {
        byte[] noise = new byte[noiseBytes];
        new Random().nextBytes(noise);
        return push(tag, page, noise);
    }

    /** Busybox, with this plain tar above it. */
    public Image push(String tag, byte[] layer) throws IOException, InterruptedException {
        return push(tag, Map.of("Entrypoint", List.of("sh", "-c")), List.of(busybox, layer));
    }

    public Image push(String tag, String page, byte[] noise) throws IOException, InterruptedException {
        Path root = Files.createTempDirectory(folder, "layer");
        Files.writeString(Files.createDirectory(root.resolve("www")).resolve("index.html"), page);
        Files.write(root.resolve("noise"), noise);
        return push(tag, tar(root));
    }

    /** A folder with the config.json that {@code docker login} would leave. */
    public Path dockerConfig() throws IOException {
        Path config = Files.createDirectories(folder.resolve("docker"));
        Api.JSON.writeValue(
                config.resolve("config.json"),
                Map.of(
                        "auths",
                        Map.of(
                                link.address(),
                                Map.of("auth", Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8))))));
        return config;
    }

    /** @param layers as plain tars */
    public Image push(String tag, Map<String, Object> settings, List<byte[]> layers)
            throws IOException, InterruptedException {

        List<Object> descriptors = new ArrayList<>();
        for (byte[] layer : layers) {
            descriptors.add(upload("image.rootfs.diff.tar.gzip", gzip(layer)));
        }
        Map<String, Object> config = Map.of(
                "os",
                "linux",
                "architecture",
                ARCHITECTURE,
                "config",
                settings,
                "history",
                Collections.nCopies(layers.size(), Map.of("created", "2020-01-01T00:00:00Z")),
                "rootfs",
                Map.of(
                        "type",
                        "layers",
                        "diff_ids",
                        layers.stream().map(Registry::digestOf).toList()));
        Map<String, Object> entry = putManifest(
                tag + "-" + ARCHITECTURE,
                "distribution.manifest.v2+json",
                Map.of(
                        "config",
                        upload("container.image.v1+json", Api.JSON.writeValueAsBytes(config)),
                        "layers",
                        descriptors));
        entry.put("platform", Map.of("os", "linux", "architecture", ARCHITECTURE));
        Map<String, Object> index =
                putManifest(tag, "distribution.manifest.list.v2+json", Map.of("manifests", List.of(entry)));
        return new Image(
                link.address() + "/shop/web:" + tag,
                String.valueOf(index.get("digest")).substring("sha256:".length()));
    }

    @Override
    public void close() throws IOException {
        link.close();
        server.destroyForcibly();
    }

    private Map<String, Object> upload(String type, byte[] blob) throws IOException, InterruptedException {
        String location = send("POST", url("blobs/uploads/"), "application/octet-stream", new byte[0])
                .headers()
                .firstValue("Location")
                .orElseThrow();
        send("PUT", location + "&digest=" + digestOf(blob), "application/octet-stream", blob);
        return descriptor(type, blob);
    }

    private Map<String, Object> putManifest(String tag, String type, Map<String, Object> fields)
            throws IOException, InterruptedException {
        Map<String, Object> manifest = new HashMap<>(fields);
        manifest.putAll(Map.of("schemaVersion", 2, "mediaType", DOCKER + type));
        byte[] bytes = Api.JSON.writeValueAsBytes(manifest);
        send("PUT", url("manifests/" + tag), DOCKER + type, bytes);
        return descriptor(type, bytes);
    }

    private HttpResponse<String> send(String method, String url, String type, byte[] body)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .timeout(Patience.LIMIT)
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8)))
                .header("Content-Type", type)
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isIn(201, 202);
        return response;
    }

    private String url(String path) {
        return "http://127.0.0.1:" + port + "/v2/shop/web/" + path;
    }

    private static Map<String, Object> descriptor(String type, byte[] content) {
        return new HashMap<>(Map.of("mediaType", DOCKER + type, "digest", digestOf(content), "size", content.length));
    }

    private static String digestOf(byte[] content) {
        return "sha256:"
                + HexFormat.of()
                        .formatHex(Unchecked.get(() -> MessageDigest.getInstance("SHA-256"))
                                .digest(content));
    }

    private static byte[] tar(Path root) throws IOException, InterruptedException {
        Process tar = new ProcessBuilder(
                        "tar", "-c", "--mode=755", "--owner=0", "--group=0", "-C", root.toString(), ".")
                .start();
        byte[] bytes = tar.getInputStream().readAllBytes();
        assertThat(tar.waitFor()).isZero();
        return bytes;
    }

    /** By GNU gzip, whose bytes zlib cannot reproduce, as it cannot those of Docker's. */
    private byte[] gzip(byte[] content) throws IOException, InterruptedException {
        Process gzip = new ProcessBuilder("gzip", "-nc", "-" + level)
                .redirectInput(Files.write(folder.resolve("layer.tar"), content).toFile())
                .start();
        byte[] bytes = gzip.getInputStream().readAllBytes();
        assertThat(gzip.waitFor()).isZero();
        return bytes;
    }
}
