package dev.slipway.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;

/** Takes notifications, and believes only those that the library of Standard Webhooks has verified. */
public final class Receiver implements AutoCloseable {
    private final HttpServer server =
            Unchecked.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private final List<JsonNode> verified = new CopyOnWriteArrayList<>();
    private volatile Webhook webhook;
    private volatile boolean down;

    public Receiver() {
        server.createContext("/", this::take);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/told/hunter2";
    }

    public void trust(String secret) {
        webhook = new Webhook(secret);
    }

    /** While it is, it answers 503. */
    public void setDown(boolean down) {
        this.down = down;
    }

    /** The bodies, oldest first. */
    public List<JsonNode> all() {
        return List.copyOf(verified);
    }

    public List<JsonNode> all(String type) {
        return verified.stream()
                .filter(event -> event.path("type").asString().equals(type))
                .toList();
    }

    public JsonNode await(String type) {
        return Patience.await("the receiver gets " + type)
                .until(() -> all(type), events -> !events.isEmpty())
                .get(0);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void take(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            boolean taken = !down && isSigned(body, exchange);
            if (taken) {
                verified.add(Api.JSON.readTree(body));
            }
            exchange.sendResponseHeaders(taken ? 204 : 503, -1);
        }
    }

    private boolean isSigned(String body, HttpExchange exchange) {
        try {
            webhook.verify(body, HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true));
            return true;
        } catch (WebhookVerificationException e) {
            return false;
        }
    }
}
