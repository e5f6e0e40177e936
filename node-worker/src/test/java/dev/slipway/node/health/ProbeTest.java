package dev.slipway.node.health;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.schemas.plan.CheckKind;
import dev.slipway.schemas.plan.HealthCheck;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ProbeTest {

    private static final Duration PATIENT = Duration.ofSeconds(30);

    @Test
    void aRedirectPassesWithoutBeingFollowedAndAPathMayBeTypedWithSpaces() throws IOException {
        List<String> asked = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            asked.add(exchange.getRequestURI().toString());
            exchange.getResponseHeaders().add("Location", "/login");
            exchange.sendResponseHeaders(302, -1);
            exchange.close();
        });
        server.start();
        try {
            Probe probe = probe(
                    CheckKind.HTTP, "/am i up?key=private", server.getAddress().getPort(), false, PATIENT);

            assertThat(probe.fault()).isEmpty();
            assertThat(asked).containsExactly("/am%20i%20up?key=private");
            assertThat(probe.expectation()).doesNotContain("private");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aSilentListenerPassesATcpCheckAndFailsAnHttpOne() throws IOException {
        try (var silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            assertThat(probe(CheckKind.TCP, null, silent.getLocalPort(), true, Duration.ofSeconds(1))
                            .fault())
                    .isEmpty();
            assertThat(probe(CheckKind.HTTP, "/", silent.getLocalPort(), false, Duration.ofMillis(50))
                            .fault())
                    .contains("no answer within 50 ms");
        }
    }

    @Test
    void aForwarderWithNothingBehindItDoesNotPass() throws IOException {
        try (var forwarder = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            var fault = CompletableFuture.supplyAsync(
                    probe(CheckKind.TCP, null, forwarder.getLocalPort(), true, PATIENT)::fault);

            forwarder.accept().close();

            assertThat(fault.join()).isPresent();
        }
    }

    private static Probe probe(CheckKind kind, String path, int port, boolean forwarded, Duration timeout) {
        return new Probe(
                new HealthCheck(kind, "http", path, 0L, 0L), new Endpoint("127.0.0.1", port, forwarded), timeout);
    }
}
