package dev.slipway.embedded;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A schema registry for Avro that speaks Confluent's REST API and keeps its subjects in a folder. */
public final class EmbeddedRegistry implements AutoCloseable {

    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int THREADS = 4;
    private static final JsonMapper JSON = JsonMapper.shared();

    static {
        // The JDK's server writes headers and body apart, so Nagle's algorithm would add 40 ms to each answer.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    }

    private final RegistryRoutes routes;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, task -> new Thread(task, "registry"));

    private EmbeddedRegistry(RegistryRoutes routes, HttpServer server) {
        this.routes = routes;
        this.server = server;
    }

    public static EmbeddedRegistry start(Path dir) {
        return start(dir, Loopback.freePort());
    }

    /** Returns once the registry takes requests. */
    public static EmbeddedRegistry start(Path dir, int port) {
        try {
            var registry = new EmbeddedRegistry(
                    new RegistryRoutes(new Subjects(new RegistryFile(dir))),
                    HttpServer.create(Loopback.address(port), 0));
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
                send(
                        exchange,
                        200,
                        routes.answer(exchange.getRequestMethod(), uri.getRawPath(), query, body(exchange)));
            } catch (Refusal.RefusedException e) {
                send(
                        exchange,
                        e.refusal.status,
                        Map.of("error_code", e.refusal.errorCode, "message", String.valueOf(e.getMessage())));
            }
        }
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
