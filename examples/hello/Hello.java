import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;

/** Greets and counts its visitors. It runs from source, with {@code java Hello.java}. */
public class Hello {

    public static void main(String[] args) throws IOException {
        String greeting = System.getenv().getOrDefault("GREETING", "Hello");
        String host = System.getenv().getOrDefault("SLIPWAY_HOST", "127.0.0.1");
        int port = Integer.parseInt(System.getenv().getOrDefault("PORT_HTTP", "8080"));
        var visitors = new AtomicLong();

        HttpServer server = HttpServer.create(new InetSocketAddress(host, port), 0);
        server.createContext("/healthz", exchange -> answer(exchange, 200, "ok"));
        server.createContext("/", exchange -> {
            if (exchange.getRequestURI().getPath().equals("/")) {
                long visitor = visitors.incrementAndGet();
                System.out.println("Greeted visitor " + visitor);
                answer(exchange, 200, greeting + "! You are visitor " + visitor + ".");
            } else {
                answer(exchange, 404, "There is no such page.");
            }
        });
        server.start();
        System.out.println("Listening on port " + port);
    }

    private static void answer(HttpExchange exchange, int status, String line) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }
}
