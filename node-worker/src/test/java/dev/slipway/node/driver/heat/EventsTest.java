package dev.slipway.node.driver.heat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.origin.Credentials;
import dev.slipway.origin.HttpOrigins;
import dev.slipway.origin.HttpService;
import dev.slipway.origin.Url;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventsTest {

    private final List<Integer> kept = new CopyOnWriteArrayList<>();

    @Test
    void eachEventIsReadOnceThroughPagesAndAMarkerThatHeatHasForgotten() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        Url url = Url.parse("http://127.0.0.1:" + server.getAddress().getPort()).orElseThrow();
        try (var heat = new HttpService(
                new HttpOrigins(List.of(), Map.of()).external(url, Credentials.NONE), Duration.ofMinutes(1))) {
            var events = new Events(heat, "e1");
            IntStream.range(0, 455).forEach(kept::add);
            assertThat(events.read("/stacks/a/b"))
                    .hasSize(453)
                    .first()
                    .extracting(Events.Event::resource)
                    .isEqualTo("r2");

            kept.remove(Integer.valueOf(454));
            kept.add(455);
            assertThat(events.read("/stacks/a/b"))
                    .extracting(Events.Event::resource)
                    .containsExactly("r455");
        } finally {
            server.stop(0);
        }
    }

    /** Oldest first only if asked, ten to a second, and from the start after a marker that it does not know. */
    private void answer(HttpExchange exchange) throws IOException {
        String query = exchange.getRequestURI().getQuery();
        int start = query.contains("marker=e")
                ? kept.indexOf(Integer.valueOf(query.replaceFirst(".*marker=e", ""))) + 1
                : 0;
        String page = kept.stream()
                .sorted(
                        query.contains("sort_dir=asc")
                                ? Comparator.<Integer>naturalOrder()
                                : Comparator.<Integer>reverseOrder())
                .skip(start)
                .limit(Long.parseLong(query.replaceFirst(".*limit=(\\d+).*", "$1")))
                .map(number -> "{\"id\": \"e%d\", \"resource_name\": \"r%1$d\", \"event_time\": \"%2$s\"}"
                        .formatted(number, Instant.ofEpochSecond(number / 10)))
                .collect(Collectors.joining(",", "{\"events\": [", "]}"));
        try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(page.getBytes(UTF_8));
        }
    }
}
