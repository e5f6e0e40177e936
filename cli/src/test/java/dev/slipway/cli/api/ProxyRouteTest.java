package dev.slipway.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyRouteTest {

    private static final GatewayUrl GATEWAY = new GatewayUrl("https://deploy.test:7443");

    @Test
    void httpsIsTunnelledWithTheProxysLoginAndWithoutTheToken() throws Exception {
        try (var proxy = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            var route = new ProxyRoute(
                    GATEWAY, Map.of("HTTPS_PROXY", "http://ann:p%40ss@127.0.0.1:" + proxy.getLocalPort()));
            HttpURLConnection http = route.open(URI.create(GATEWAY + "/v1/nodes"));
            http.setRequestProperty("Authorization", "Bearer private");
            var status = new FutureTask<>(http::getResponseCode);
            new Thread(status).start();

            assertThat(answer(proxy, "407 Who\r\nProxy-Authenticate: Basic realm=\"proxy\""))
                    .startsWith("CONNECT deploy.test:7443 ")
                    .doesNotContain("private");
            assertThat(answer(proxy, "403 No"))
                    .contains("Basic " + Base64.getEncoder().encodeToString("ann:p@ss".getBytes(UTF_8)));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "other.test, true",
        "deploy.test, false",
        ".test, false",
        "'a, test:7443', false",
        "test:443, true",
        "*, false"
    })
    void noProxyExemptsADomain(String exempt, boolean proxied) {
        assertThat(new ProxyRoute(GATEWAY, Map.of("https_proxy", "proxy.test:3128", "no_proxy", exempt)).remark())
                .isEqualTo(proxied ? " through the proxy proxy.test" : "");
    }

    @Test
    void aGatewayOnThisMachineNeedsNoProxy() {
        assertThat(new ProxyRoute(new GatewayUrl("http://127.0.0.1:8080"), Map.of("http_proxy", "proxy.test:3128"))
                        .remark())
                .isEmpty();
    }

    @Test
    void aProxyOfAnotherKindIsRefusedWithoutItsPassword() {
        assertThatThrownBy(() -> new ProxyRoute(GATEWAY, Map.of("all_proxy", "socks5://ann:private@proxy.test")))
                .hasMessageContaining("all_proxy")
                .hasMessageNotContaining("private");
    }

    /** Returns the head of the next request. */
    private static String answer(ServerSocket proxy, String status) throws IOException {
        proxy.setSoTimeout(60_000);
        try (Socket client = proxy.accept()) {
            String head = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .collect(Collectors.joining("\n"));
            client.getOutputStream()
                    .write(("HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
                            .getBytes(UTF_8));
            return head;
        }
    }
}
