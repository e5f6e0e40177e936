import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Properties;
import java.util.TreeSet;
import java.util.UUID;

/** {@code GET /} lists the products, and {@code POST /orders/PRODUCT} orders one. All state is in the database. */
public class Storefront {

    private static final Properties SETTINGS = new Properties();

    private record Page(int status, String text) {}

    public static void main(String[] args) throws IOException {
        try (var in = Files.newBufferedReader(Path.of("shop.properties"))) {
            SETTINGS.load(in);
        }
        int port = Integer.parseInt(System.getenv("PORT_HTTP"));
        HttpServer server = HttpServer.create(new InetSocketAddress(System.getenv("SLIPWAY_HOST"), port), 0);
        server.createContext("/", Storefront::serve);
        server.start();
        System.out.println(SETTINGS.getProperty("title") + " is open");
    }

    private static void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Page page = page(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath());
            byte[] body = page.text().getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(page.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static Page page(String route) {
        try {
            if (route.equals("GET /")) {
                return catalogue();
            }
            if (route.startsWith("POST /orders/")) {
                return order(route.substring("POST /orders/".length()));
            }
            return new Page(404, "There is no such page.\n");
        } catch (IOException e) {
            return new Page(503, "The database is away: " + e.getMessage() + "\n");
        }
    }

    private static Page catalogue() throws IOException {
        Properties prices = rows(table("products"));
        Properties orders = rows(table("orders"));
        var text = new StringBuilder(SETTINGS.getProperty("title") + "\n\n");
        for (String product : new TreeSet<>(prices.stringPropertyNames())) {
            int sold = Collections.frequency(orders.values(), product);
            text.append("%s: $%s, %d sold\n".formatted(product, prices.get(product), sold));
        }
        return new Page(200, text.toString());
    }

    private static Page order(String product) throws IOException {
        if (!rows(table("products")).containsKey(product)) {
            return new Page(404, "We do not sell that.\n");
        }
        var order = new Properties();
        order.setProperty(UUID.randomUUID().toString(), product);
        HttpURLConnection orders = table("orders");
        orders.setDoOutput(true);
        order.store(orders.getOutputStream(), null);
        return new Page(201, "Thank you. That was order " + rows(orders).size() + ".\n");
    }

    private static HttpURLConnection table(String name) throws IOException {
        var table = (HttpURLConnection) URI.create(SETTINGS.getProperty("database") + "/" + name)
                .toURL()
                .openConnection();
        table.setConnectTimeout(2_000);
        table.setReadTimeout(5_000);
        return table;
    }

    private static Properties rows(HttpURLConnection table) throws IOException {
        var rows = new Properties();
        try (var in = table.getInputStream()) {
            rows.load(in);
        }
        return rows;
    }
}
