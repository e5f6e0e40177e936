package dev.slipway.origin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slipway.node.transfer.Hub;
import dev.slipway.schemas.status.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every name resolves to loopback here. */
class HttpOriginTest {

    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final byte[] CONTENT = {1, 2, 3};
    private static SSLContext tls;

    @BeforeAll
    static void makeACertificate(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("hub.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=hub.test",
                        "-ext",
                        "san=dns:hub.test",
                        "-storepass",
                        "password",
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(file.toFile(), "password".toCharArray());
        tls = SSLContexts.custom()
                .loadKeyMaterial(keys, "password".toCharArray())
                .loadTrustMaterial(keys, null)
                .build();
    }

    @Test
    void httpsGoesThroughAProxysTunnelWithEachLoginForItsOwner() throws Exception {
        try (Hub hub = secureHub();
                Hub proxy = new Hub(new byte[0])) {
            proxy.handler = exchange -> {
                try (var onward = new Socket(LOOPBACK, hub.port())) {
                    exchange.begin(200);
                    Hub.inBackground(() ->
                            onward.getInputStream().transferTo(exchange.socket().getOutputStream()));
                    exchange.socket().getInputStream().transferTo(onward.getOutputStream());
                    return exchange.hangUp();
                }
            };
            var origins = origins(Map.of("https_proxy", "http://me:pass@proxy.test:" + proxy.port()), tls);

            assertThat(read(origins, "https://hub.test/app", Credentials.bearer("token")))
                    .isEqualTo(CONTENT);

            assertThat(proxy.requests).singleElement().satisfies(connect -> {
                assertThat(connect.method() + " " + connect.target()).isEqualTo("CONNECT hub.test:443");
                assertThat(connect.headers()).containsKey("Proxy-Authorization").doesNotContainKey("Authorization");
            });
            assertThat(hub.requests.get(0).headers())
                    .containsEntry("Host", "hub.test")
                    .containsEntry("Authorization", "Bearer token")
                    .doesNotContainKey("Proxy-Authorization");
        }
    }

    @Test
    void aProxyThatRefusesTheTunnelIsADenial() throws Exception {
        try (Hub proxy = new Hub(new byte[0])) {
            proxy.handler = exchange -> exchange.reply(407, "Proxy-Authenticate: Basic realm=\"x\"");
            var origins = origins(Map.of("https_proxy", "proxy.test:" + proxy.port()), tls);

            assertThat(faultOf(origins, "https://hub.test/app").code()).isEqualTo(ErrorCode.ARTIFACT_DENIED);
        }
    }

    @ParameterizedTest
    @CsvSource({"hub.test, false", "other.test, true"})
    void aCertificateThatIsUntrustedOrForAnotherHostIsADenial(String host, boolean trusted) throws Exception {
        try (Hub hub = secureHub()) {
            var origins = origins(Map.of(), trusted ? tls : SSLContexts.createDefault());

            Fault fault = faultOf(origins, "https://" + host + ":" + hub.port() + "/app");

            assertThat(fault.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED);
            assertThat(fault).hasMessageContaining("certificate");
        }
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void aRedirectPassesTheAddressCheckToo(boolean viaProxy) throws Exception {
        try (Hub hub = new Hub(CONTENT)) {
            hub.handler = exchange -> exchange.reply(302, "Location: http://forbidden.test:" + hub.port() + "/");
            var origins = origins(viaProxy ? Map.of("http_proxy", "proxy.test:" + hub.port()) : Map.of(), tls);

            Fault fault = faultOf(origins, "http://hub.test:" + hub.port() + "/app");

            assertThat(fault.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED);
            assertThat(fault).hasMessage("a forbidden address");
            assertThat(hub.requests).hasSize(1);
        }
    }

    @Test
    void aRedirectFromHttpsToHttpIsFollowedOnlyForWhatIsHeldToADigest() throws Exception {
        try (Hub hub = secureHub();
                Hub plain = new Hub(CONTENT)) {
            hub.handler = exchange -> exchange.reply(302, "Location: " + plain.url());
            String url = "https://hub.test:" + hub.port() + "/app";
            var origins = origins(Map.of(), tls);

            Fault fault = faultOf(origins, url);

            assertThat(fault.code()).isEqualTo(ErrorCode.ARTIFACT_DENIED);
            assertThat(fault).hasMessageContaining("from https to plain HTTP");
            assertThat(plain.requests).isEmpty();
            try (Origin pinned = origins.pinned(Url.parse(url).orElseThrow(), Credentials.NONE)) {
                assertThat(((Answer.Bytes) pinned.call(null, null).send()).body())
                        .hasBinaryContent(CONTENT);
            }
        }
    }

    @Test
    void aTokenThatHasExpiredIsRenewedFromTheChallenge() throws Exception {
        var expiring = new Credentials() {
            @Override
            public String header() {
                return "Bearer old";
            }

            @Override
            public String answer(String challenge) {
                return challenge.equals("Bearer scope=pull") ? "Bearer new" : null;
            }
        };
        try (Hub hub = new Hub(CONTENT)) {
            hub.handler = exchange -> !exchange.header("Authorization").equals("Bearer new")
                    && exchange.reply(401, "WWW-Authenticate: Bearer scope=pull");

            assertThat(read(origins(Map.of(), tls), hub.url(), expiring)).isEqualTo(CONTENT);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "c?x=1, https://hub.test/a/c?x=1",
        "../../c/./d, https://hub.test/c/d",
        "?y=2, https://hub.test/a/b?y=2",
        "//cdn.test:8443/e, https://cdn.test:8443/e",
        "/my file.zip#top, https://hub.test/my%20file.zip",
        "/caf\u00c3\u00a9, https://hub.test/caf\u00e9",
        "HTTP://CDN.test, http://cdn.test:80/"
    })
    void aLocationIsResolvedAndLosesTheLogin(String location, String expected) {
        Url from = Url.parse("https://me:pass@hub.test/a/b?old").orElseThrow();

        assertThat(from.resolve(location)).isPresent().isEqualTo(Url.parse(expected));
    }

    @Test
    void anUploadToAFullDiskSendsNothingAndIsNotWorthAnotherTry(@TempDir Path folder) throws Exception {
        Path file = Files.write(folder.resolve("build"), new byte[1 << 20]);
        var sent = new AtomicLong();
        try (Hub hub = new Hub(CONTENT);
                var service = new HttpService(
                        origins(Map.of(), tls).external(Url.parse(hub.url()).orElseThrow(), Credentials.NONE),
                        Duration.ofMinutes(1))) {
            hub.handler = exchange -> exchange.reply(507);

            Fault fault = catchThrowableOfType(
                    Fault.class, () -> service.upload("/blob", file, sent::set).content());

            assertThat(fault.code()).isEqualTo(ErrorCode.NO_SPACE);
            assertThat(sent).hasValue(0);
        }
    }

    private static Hub secureHub() throws IOException {
        return new Hub(CONTENT, tls.getServerSocketFactory().createServerSocket(0, 10, LOOPBACK));
    }

    private static HttpOrigins origins(Map<String, String> environment, SSLContext trust) {
        var policy = new AddressPolicy(List.of(), host -> {
            if (host.equals("forbidden.test")) {
                throw new AddressPolicy.Forbidden("a forbidden address");
            }
            return new InetAddress[] {LOOPBACK};
        });
        return new HttpOrigins(policy, new Proxies(environment), () -> new DefaultClientTlsStrategy(trust));
    }

    private static Fault faultOf(HttpOrigins origins, String url) {
        return catchThrowableOfType(Fault.class, () -> read(origins, url, Credentials.NONE));
    }

    private static byte[] read(HttpOrigins origins, String url, Credentials credentials) throws Exception {
        try (Origin origin = origins.external(Url.parse(url).orElseThrow(), credentials)) {
            return ((Answer.Bytes) origin.call(null, null).send()).body().readAllBytes();
        }
    }
}
