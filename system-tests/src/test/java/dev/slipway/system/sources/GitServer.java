package dev.slipway.system.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One real repository on loopback, served by {@code git daemon}, and by {@code git http-backend} behind a login. */
final class GitServer implements AutoCloseable {

    static final String LOGIN = "ci:hunter2";

    /** What each request over HTTP has shown. */
    final List<String> logins = new CopyOnWriteArrayList<>();

    private final Map<String, byte[]> lfsObjects = new ConcurrentHashMap<>();
    private final Path folder = Program.newFolder("git");
    private final Path repository = folder.resolve("shop.git");
    private final int daemonPort = Program.freePort();
    private final HttpServer http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final Process daemon;
    private HttpsServer https;

    GitServer() throws IOException {
        Files.createDirectory(repository);
        git("init", "--quiet", "--initial-branch=main");
        daemon = new ProcessBuilder(
                        "git",
                        "daemon",
                        "--export-all",
                        "--listen=127.0.0.1",
                        "--port=" + daemonPort,
                        "--base-path=" + folder)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output.txt").toFile())
                .start();
        http.createContext("/", this::answer);
        http.start();
    }

    void serveTls(SSLContext context) throws IOException {
        https = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        https.setHttpsConfigurator(new HttpsConfigurator(context));
        https.createContext("/", this::answer);
        https.start();
    }

    String httpsUrl(String login) {
        return "https://" + login + "127.0.0.1:" + https.getAddress().getPort() + "/shop.git";
    }

    Path folder() {
        return repository;
    }

    String gitUrl() {
        return "git://127.0.0.1:" + daemonPort + "/shop.git";
    }

    /** @param login what stands before the host, with its {@code @} */
    String httpUrl(String login) {
        return "http://" + login + "127.0.0.1:" + http.getAddress().getPort() + "/shop.git";
    }

    /** Writes an executable file, and returns the commit's ID. */
    String commit(String path, String content) {
        Unchecked.get(() -> {
            Path file = repository.resolve(path);
            Files.createDirectories(file.getParent());
            return Files.writeString(file, content).toFile().setExecutable(true);
        });
        git("add", "--all");
        git("commit", "--quiet", "--allow-empty", "--message", "Change " + path);
        return git("rev-parse", "HEAD").strip();
    }

    /** Commits a pointer, as git-lfs would. */
    String commitLarge(String path, String content, boolean pushed) {
        byte[] bytes = content.getBytes(UTF_8);
        String oid = HexFormat.of()
                .formatHex(Unchecked.get(() -> MessageDigest.getInstance("SHA-256"))
                        .digest(bytes));
        if (pushed) {
            lfsObjects.put(oid, bytes);
        }
        commit(".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
        return commit(
                path,
                "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n".formatted(oid, bytes.length));
    }

    String commitSubmodule(String path, String url, String commit) {
        git("config", "--file=.gitmodules", "submodule." + path + ".path", path);
        git("config", "--file=.gitmodules", "submodule." + path + ".url", url);
        Unchecked.get(() -> Files.createDirectories(repository.resolve(path)));
        git("update-index", "--add", "--cacheinfo", "160000," + commit + "," + path);
        return commit("last-submodule", path + url);
    }

    String git(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"));
        command.addAll(List.of(arguments));
        return new String(run(new ProcessBuilder(command), new byte[0]), UTF_8);
    }

    @Override
    public void close() {
        http.stop(0);
        if (https != null) {
            https.stop(0);
        }
        daemon.descendants().forEach(ProcessHandle::destroyForcibly);
        daemon.destroyForcibly();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Headers asked = exchange.getRequestHeaders();
            logins.add(Objects.toString(asked.getFirst("Authorization"), ""));
            if (!("Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8)))
                    .equals(asked.getFirst("Authorization"))) {
                exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=git");
                exchange.sendResponseHeaders(401, -1);
                return;
            }
            if (exchange.getRequestURI().getPath().contains("/info/lfs/")) {
                answerForLfs(exchange);
                return;
            }
            var backend = new ProcessBuilder("git", "http-backend");
            backend.environment()
                    .putAll(Map.of(
                            "GIT_PROJECT_ROOT", folder.toString(),
                            "GIT_HTTP_EXPORT_ALL", "1",
                            "REQUEST_METHOD", exchange.getRequestMethod(),
                            "PATH_INFO", exchange.getRequestURI().getPath(),
                            "QUERY_STRING",
                                    Objects.toString(exchange.getRequestURI().getQuery(), ""),
                            "CONTENT_TYPE", Objects.toString(asked.getFirst("Content-Type"), "")));
            // Without Git-Protocol it speaks the old protocol, which refuses a commit that no ref names.
            byte[] answer = run(backend, exchange.getRequestBody().readAllBytes());
            String head = new String(answer, StandardCharsets.ISO_8859_1).split("\r\n\r\n", 2)[0];
            head.lines()
                    .map(line -> line.split(": ", 2))
                    .forEach(field -> exchange.getResponseHeaders().set(field[0], field[1]));
            exchange.sendResponseHeaders(head.contains("Status: 404") ? 404 : 200, 0);
            exchange.getResponseBody().write(answer, head.length() + 4, answer.length - head.length() - 4);
        }
    }

    private void answerForLfs(HttpExchange exchange) throws IOException {
        String name = Path.of(exchange.getRequestURI().getPath()).getFileName().toString();
        byte[] answer = lfsObjects.get(name);
        if (name.equals("batch")) {
            assertThat(exchange.getRequestHeaders().getFirst("Content-Type"))
                    .startsWith("application/vnd.git-lfs+json");
            List<Map<String, ?>> objects = new ArrayList<>();
            for (JsonNode object :
                    JsonMapper.shared().readTree(exchange.getRequestBody()).required("objects")) {
                String oid = object.required("oid").asString();
                objects.add(
                        lfsObjects.containsKey(oid)
                                ? Map.of(
                                        "oid",
                                        oid,
                                        "actions",
                                        Map.of(
                                                "download",
                                                Map.of(
                                                        "href",
                                                        (exchange instanceof HttpsExchange ? httpsUrl("") : httpUrl(""))
                                                                + "/info/lfs/objects/" + oid)))
                                : Map.of("oid", oid, "error", Map.of("code", 404)));
            }
            answer = JsonMapper.shared().writeValueAsBytes(Map.of("objects", objects));
        }
        exchange.sendResponseHeaders(200, answer.length);
        exchange.getResponseBody().write(answer);
    }

    private byte[] run(ProcessBuilder command, byte[] input) {
        command.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
        return Unchecked.get(() -> {
            Process process = command.directory(repository.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input);
            }
            byte[] output = process.getInputStream().readAllBytes();
            assertThat(process.waitFor()).as("%s", command.command()).isZero();
            return output;
        });
    }
}
