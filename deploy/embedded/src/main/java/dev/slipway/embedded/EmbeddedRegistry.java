package dev.slipway.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A schema registry for Avro that speaks Confluent's REST API and keeps its subjects in a folder. */
public final class EmbeddedRegistry implements AutoCloseable {

    private static final int MAX_BODY_BYTES = 1 << 20;

    /** Each request has a thread from its first byte on. A connection beyond these is closed. */
    private static final int MOST_THREADS = 512;

    /** A connection that has not sent its whole request by then is closed, which frees its thread. */
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    private static final JsonMapper JSON = JsonMapper.shared();

    static {
        // The JDK's server writes headers and body apart, so Nagle's algorithm would add 40 ms to each answer.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", Long.toString(REQUEST_TIMEOUT.toSeconds()));
    }

    private final RegistryRoutes routes;
    private final HttpServer server;
    private final @Nullable Accounts accounts;
    private final ExecutorService threads = new ThreadPoolExecutor(
            0, MOST_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), task -> new Thread(task, "registry"));

    private EmbeddedRegistry(RegistryRoutes routes, HttpServer server, @Nullable Accounts accounts) {
        this.accounts = accounts;
        this.routes = routes;
        this.server = server;
    }

    /** For tests: it asks for no login. */
    public static EmbeddedRegistry start(Path dir) {
        return start(dir, Loopback.freePort());
    }

    /** For tests: it asks for no login. */
    public static EmbeddedRegistry start(Path dir, int port) {
        return listen(dir, port, null);
    }

    /** Returns once the registry takes requests. */
    public static EmbeddedRegistry start(Path dir, int port, Accounts accounts) {
        return listen(dir, port, accounts);
    }

    private static EmbeddedRegistry listen(Path dir, int port, @Nullable Accounts accounts) {
        try {
            var registry = new EmbeddedRegistry(
                    new RegistryRoutes(new Subjects(new RegistryFile(dir))),
                    HttpServer.create(Loopback.address(port), 0),
                    accounts);
            registry.server.createContext("/", registry::serve);
            registry.server.setExecutor(registry.threads);
            registry.server.start();
            return registry;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Could not start the schema registry on port %d from %s: %s".formatted(port, dir, e.getMessage()),
                    e);
        }
    }

    public String url() {
        return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            URI uri = exchange.getRequestURI();
            String query = Objects.requireNonNullElse(uri.getQuery(), "");
            try {
                boolean mayWrite = logIn(exchange);
                send(
                        exchange,
                        200,
                        routes.answer(exchange.getRequestMethod(), uri.getRawPath(), query, body(exchange), mayWrite));
            } catch (Refusal.RefusedException e) {
                send(
                        exchange,
                        e.refusal.status,
                        Map.of("error_code", e.refusal.errorCode, "message", String.valueOf(e.getMessage())));
            }
        }
    }

    /** Whether the caller may write. Throws if it may not even read. */
    private boolean logIn(HttpExchange exchange) {
        if (accounts == null || shows(exchange, accounts.owner())) {
            return true;
        }
        if (shows(exchange, accounts.reader())) {
            return false;
        }
        exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"Schema registry\"");
        // Else a stranger could hold a thread by asking on and on, and reading no answer.
        exchange.getResponseHeaders().set("Connection", "close");
        throw Refusal.NO_LOGIN.because("Expected a valid name and password, by Basic authentication");
    }

    private static boolean shows(HttpExchange exchange, Login login) {
        String[] header = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"))
                .split(" +", 2);
        return header.length == 2
                && header[0].equalsIgnoreCase("Basic")
                && MessageDigest.isEqual(
                        header[1].getBytes(UTF_8), login.basicToken().getBytes(UTF_8));
    }

    private static JsonNode body(HttpExchange exchange) throws IOException {
        byte[] bytes = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        if (bytes.length > MAX_BODY_BYTES) {
            throw Refusal.TOO_LARGE.because("The body is longer than " + MAX_BODY_BYTES + " bytes");
        }
        // A web page can post plain text to loopback unasked, but not JSON.
        String type = String.valueOf(exchange.getRequestHeaders().getFirst("Content-Type"));
        if (bytes.length > 0 && !type.matches("(?i)application/([^;]*json|octet-stream)\\s*(;.*)?")) {
            throw Refusal.NOT_JSON.because("Expected a JSON content type and found " + type);
        }
        try {
            return JSON.readTree(bytes);
        } catch (JacksonException e) {
            throw Refusal.UNREADABLE.because("The body is not JSON: " + e.getOriginalMessage());
        }
    }

    private static void send(HttpExchange exchange, int status, Object body) throws IOException {
        byte[] bytes = JSON.writeValueAsBytes(body);
        exchange.getResponseHeaders().set("Content-Type", "application/vnd.schemaregistry.v1+json");
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }
}
