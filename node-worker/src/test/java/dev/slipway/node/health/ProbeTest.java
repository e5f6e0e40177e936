package dev.slipway.node.health;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.node.driver.detached.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProbeTest {

    private static final Duration PATIENT = Duration.ofSeconds(30);
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final List<String> asked = new CopyOnWriteArrayList<>();
    private HttpServer server;

    @AfterEach
    void stopServer() {
        if (server != null) {
            server.stop(0);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/sick",
                "sick",
                "http://127.0.0.1:PORT/sick",
                "http://localhost:PORT/sick",
                "http://127.0.0.1/sick"
            })
    void aRedirectToAFailingPageFailsAndSaysWhatItGot(String location) throws Exception {
        serve(HttpServer.create(ANY_PORT, 0), location);

        assertThat(get(false, "/up", Map.of())).contains(new Finding("status 503 after a redirect", "no database"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://login.test/sick", "https://127.0.0.1:PORT/sick", "http://127.0.0.1:1/sick"})
    void aRedirectThatLeavesTheWorkloadPassesWithoutBeingFollowed(String location) throws Exception {
        serve(HttpServer.create(ANY_PORT, 0), location);

        assertThat(get(false, "/up", Map.of())).isEmpty();
        assertThat(asked).hasSize(1);
    }

    @Test
    void redirectsInACircleFail() throws Exception {
        serve(HttpServer.create(ANY_PORT, 0), "/up");

        assertThat(get(false, "/up", Map.of())).contains(new Finding("redirects without end"));
    }

    @Test
    void headersAreSentAlsoAfterARedirectToTheirHost() throws Exception {
        serve(HttpServer.create(ANY_PORT, 0), "http://shop.test/well");

        assertThat(get(false, "/up?key=private", Map.of("host", "shop.test", "X-Key", "1")))
                .isEmpty();
        assertThat(asked).containsExactly("shop.test /up?key=private 1", "shop.test /well 1");
    }

    @Test
    void anExpectationLeavesTheQueryOut() {
        assertThat(new HttpProbe(endpoint(1, false), false, "/up?key=private", Map.of(), Set.of()).expectation())
                .contains("/up")
                .doesNotContain("private");
    }

    @Test
    void httpsTakesAnyCertificateAndIsNamedToACheckWithoutIt(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("keys.p12");
        Process keytool = new ProcessBuilder(
                        Program.JAVA_HOME.resolve("bin/keytool").toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=other",
                        "-storepass",
                        "secret",
                        "-keystore",
                        store.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        HttpsServer secure = HttpsServer.create(ANY_PORT, 0);
        char[] password = "secret".toCharArray();
        secure.setHttpsConfigurator(new HttpsConfigurator(SSLContexts.custom()
                .loadKeyMaterial(store.toFile(), password, password)
                .build()));
        serve(secure, "/well");

        assertThat(get(true, "/up", Map.of())).isEmpty();
        assertThat(get(false, "/up", Map.of()).orElseThrow().summary()).contains("scheme: https");
    }

    @Test
    void aSilentListenerPassesATcpCheckAndFailsAnHttpOne() throws Exception {
        try (var silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Endpoint endpoint = endpoint(silent.getLocalPort(), true);

            assertThat(fault(new TcpProbe(endpoint), Duration.ofSeconds(1))).isEmpty();
            assertThat(fault(new HttpProbe(endpoint, false, "/", Map.of(), Set.of()), Duration.ofMillis(50)))
                    .contains(new Finding("no answer within 50 ms"));
        }
    }

    @Test
    void aForwarderWithNothingBehindItDoesNotPass() throws Exception {
        try (var forwarder = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            var fault = new FutureTask<>(() -> fault(new TcpProbe(endpoint(forwarder.getLocalPort(), true)), PATIENT));
            new Thread(fault).start();

            forwarder.accept().close();

            assertThat(fault.get()).isPresent();
        }
    }

    private void serve(HttpServer created, String location) {
        server = created;
        server.createContext("/", exchange -> {
            var headers = exchange.getRequestHeaders();
            asked.add(headers.getFirst("Host") + " " + exchange.getRequestURI() + " " + headers.getFirst("X-Key"));
            exchange.getResponseHeaders()
                    .add(
                            "Location",
                            location.replace(
                                    "PORT", Integer.toString(server.getAddress().getPort())));
            switch (exchange.getRequestURI().getPath()) {
                case "/up" -> answer(exchange, 302, "elsewhere");
                case "/well" -> answer(exchange, 200, "fine");
                default -> answer(exchange, 503, "no database");
            }
        });
        server.start();
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        exchange.sendResponseHeaders(status, body.length());
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }

    private Optional<Finding> get(boolean https, String path, Map<String, String> headers) throws InterruptedException {
        return fault(
                new HttpProbe(endpoint(server.getAddress().getPort(), false), https, path, headers, Set.of(80)),
                PATIENT);
    }

    private static Optional<Finding> fault(Probe probe, Duration timeout) throws InterruptedException {
        return new Check(probe, timeout, PATIENT, PATIENT, 1).fault();
    }

    private static Endpoint endpoint(int port, boolean forwarded) {
        return new Endpoint("127.0.0.1", port, forwarded);
    }
}
