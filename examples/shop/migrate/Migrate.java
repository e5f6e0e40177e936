import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Properties;

/**
 * Loads each file {@code migrations/NUMBER-TABLE.properties} into its table, in order and once. Any failure ends the
 * job with an exit code other than 0, which fails the deployment.
 */
public class Migrate {

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    public static void main(String[] args) throws IOException, InterruptedException {
        var applied = new Properties();
        applied.load(new StringReader(send(table("migrations").GET())));
        for (Path migration : migrations()) {
            String name = migration.getFileName().toString();
            if (!applied.containsKey(name)) {
                insert(name.split("[-.]")[1], Files.readString(migration));
                insert("migrations", name + " = " + Instant.now());
                System.out.println("Applied " + name);
            }
        }
        System.out.println("The database is up to date");
    }

    private static List<Path> migrations() throws IOException {
        try (var files = Files.list(Path.of("migrations"))) {
            return files.filter(file -> file.toString().endsWith(".properties"))
                    .sorted()
                    .toList();
        }
    }

    private static void insert(String table, String rows) throws IOException, InterruptedException {
        send(table(table).POST(HttpRequest.BodyPublishers.ofString(rows)));
    }

    private static HttpRequest.Builder table(String name) {
        return HttpRequest.newBuilder(URI.create("http://" + System.getenv("DB_HTTP_ADDRESS") + "/" + name));
    }

    private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException("The database answered " + response.statusCode() + " for " + response.uri());
        }
        return response.body();
    }
}
