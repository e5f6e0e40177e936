import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Properties;

/**
 * Tables of keys and values, each a properties file on the volume. {@code GET /TABLE} reads one, and {@code POST /TABLE}
 * adds or replaces the rows in the body. The server's one thread takes the requests in turn.
 */
public class Database {

    private static final Path VOLUME = Path.of(System.getenv("VOLUME_DATA"));

    public static void main(String[] args) throws IOException {
        var address =
                new InetSocketAddress(System.getenv("SLIPWAY_HOST"), Integer.parseInt(System.getenv("PORT_HTTP")));
        HttpServer.create(address, 0)
                .createContext("/", Database::serve)
                .getServer()
                .start();
        System.out.println("Keeping tables in " + VOLUME);
    }

    private static void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String table = exchange.getRequestURI().getPath().substring(1);
            if (!table.matches("[a-z]+")) {
                exchange.sendResponseHeaders(404, -1);
                return;
            }
            Properties rows = read(table);
            if (exchange.getRequestMethod().equals("POST")) {
                rows.load(exchange.getRequestBody());
                write(table, rows);
            }
            exchange.sendResponseHeaders(200, 0);
            rows.store(exchange.getResponseBody(), table);
        }
    }

    private static Properties read(String table) throws IOException {
        var rows = new Properties();
        if (Files.exists(VOLUME.resolve(table))) {
            try (var in = Files.newInputStream(VOLUME.resolve(table))) {
                rows.load(in);
            }
        }
        return rows;
    }

    /** A stop in the middle leaves the old table. */
    private static void write(String table, Properties rows) throws IOException {
        Path draft = VOLUME.resolve(table + ".new");
        try (var out = Files.newOutputStream(draft)) {
            rows.store(out, table);
        }
        Files.move(draft, VOLUME.resolve(table), StandardCopyOption.ATOMIC_MOVE);
    }
}
