package dev.slipway.proxy;

import static dev.slipway.proxy.RunningProxy.HTTP;
import static dev.slipway.proxy.RunningProxy.HTTPS;
import static dev.slipway.proxy.RunningProxy.named;
import static dev.slipway.proxy.RunningProxy.target;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.proxy.api.Orders;
import dev.slipway.proxy.api.ProxyState;
import dev.slipway.proxy.api.ProxyState.Security;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Certificates from a file, and from Pebble, Let's Encrypt's server for tests. */
class CertificatesTest extends ProxyCase {
    private static final String NAME = "shop.example";

    private final List<Process> servers = new ArrayList<>();

    @AfterEach
    void stopServers() {
        servers.forEach(Process::destroyForcibly);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-256"})
    void aGivenCertificateIsServedForItsNameAloneAndHttpLeadsToIt(String key) throws Exception {
        Path pem = selfSigned("DNS:" + NAME, key);
        proxy.serve(named(
                "shop",
                NAME,
                pem,
                List.of(),
                target(
                        1,
                        app(request -> request.response().end(request.getHeader("x-forwarded-proto")))
                                .actualPort(),
                        1)));

        assertThat(curl(proxy, NAME, "--cacert", pem.toString(), "-w", " %{http_version}"))
                .isEqualTo("https 2");
        assertThat(curl(proxy, "other.example", "--insecure")).startsWith("curl: (35)");
        assertThat(raw(HTTP, "GET /cart?a=1 HTTP/1.0\r\nHost: shop.example\r\n\r\n"))
                .contains(" 308 ", "https://shop.example:7443/cart?a=1");
    }

    @Test
    void aCertificateThatIsOfNoUseIsNamedAndNeverReplacesOneThatIs() throws Exception {
        Path good = selfSigned("DNS:*.example", "rsa:2048");
        String foreign = Files.readString(selfSigned("DNS:other.test", "rsa:2048"));
        String own = Files.readString(good);
        Orders.Target app = target(1, saying("served"), 1);

        proxy.serve(named("shop", NAME, Files.writeString(folder.resolve("foreign"), foreign), List.of(), app));
        assertThat(proxy.route().hosts())
                .containsExactly(new ProxyState.HostState(
                        NAME, Security.FAILED, "cannot use its certificate: it is for other names"));
        assertThat(raw(HTTP, "GET / HTTP/1.0\r\nHost: shop.example\r\n\r\n")).contains(" 503 ");

        proxy.serve(named("shop", NAME, good, List.of(), app));
        String mixed = foreign.substring(0, foreign.indexOf("-----BEGIN CERT"))
                + own.substring(own.indexOf("-----BEGIN CERT"));
        proxy.serve(named("shop", NAME, Files.writeString(folder.resolve("mixed"), mixed), List.of(), app));
        assertThat(proxy.route().hosts().get(0).problem()).contains("the key of the first certificate");
        assertThat(curl(proxy, NAME, "--insecure")).isEqualTo("served");
    }

    @Test
    void aCertificateIsOrderedThroughWhicheverNodeTheNameLeadsToThenKeptAndRenewed() throws Exception {
        Orders.Acme pebble = pebble(proxy.host);
        Orders.Target app = target(1, saying("served"), 1);
        Path data = folder.resolve("other");
        proxy.acme = pebble;
        String first;
        try (var other = new RunningProxy(data)) {
            other.acme = pebble;
            proxy.serve(named("shop", NAME, null, List.of(other.host), app));
            other.serve(named("shop", NAME, null, List.of(proxy.host), app));

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Stream.of(proxy.route(), other.route())
                            .allMatch(route -> route.hosts().get(0).security() == Security.SECURE));
            Path root = Files.writeString(
                    folder.resolve("root.pem"),
                    run(
                            "curl",
                            "-sS",
                            "--noproxy",
                            "*",
                            "--cacert",
                            pebble.trust(),
                            "https://" + proxy.host + ":7015/roots/0"));
            assertThat(curl(other, NAME, "--cacert", root.toString())).isEqualTo("served");
            first = certificateIn(data);
        }
        try (var years = new RunningProxy(data, Clock.offset(Clock.systemUTC(), Duration.ofDays(4 * 365)))) {
            years.acme = pebble;
            proxy.serve(named("shop", NAME, null, List.of(years.host), app));
            years.serve(named("shop", NAME, null, List.of(), app));

            assertThat(years.route().hosts().get(0).security()).isEqualTo(Security.SECURE);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !certificateIn(data).equals(first));
        }
    }

    @Test
    void aNameThatLeadsElsewhereShowsTheServersReason() throws Exception {
        proxy.acme = pebble("127.77.255.255");

        proxy.serve(named("shop", NAME, null, List.of()));

        await().atMost(Duration.ofMinutes(1))
                .until(() -> proxy.route().hosts().get(0).security() == Security.FAILED);
        assertThat(proxy.route().hosts().get(0).problem())
                .contains("could not get a certificate", "connection refused");
    }

    private static String certificateIn(Path data) throws IOException {
        try (Stream<Path> files = Files.walk(data.resolve("certificates"), 2)) {
            Path file = files.filter(each -> each.endsWith(NAME + ".pem"))
                    .findFirst()
                    .orElseThrow();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            return Files.readString(file);
        }
    }

    /** Its own name server says that every name leads to that address. */
    private Orders.Acme pebble(String everyName) throws Exception {
        assumeTrue(
                Boolean.parseBoolean(System.getenv("SLIPWAY_REQUIRE_TOOLS"))
                        || Files.exists(Path.of("/usr/bin/pebble")),
                "pebble is not installed");
        String host = proxy.host;
        Path pem = selfSigned("IP:" + host, "rsa:2048");
        Path config = Files.writeString(folder.resolve("pebble.json"), """
                {"pebble": {"listenAddress": "%1$s:7014", "managementListenAddress": "%1$s:7015",
                 "certificate": "%2$s", "privateKey": "%2$s", "httpPort": %3$d, "tlsPort": %4$d}}
                """.formatted(host, pem, HTTP, HTTPS));
        serve(
                "pebble-challtestsrv",
                "-defaultIPv4",
                everyName,
                "-defaultIPv6",
                "",
                "-dns01",
                host + ":7053",
                "-http01",
                "",
                "-https01",
                "",
                "-tlsalpn01",
                "",
                "-management",
                host + ":7055");
        serve("pebble", "-config", config.toString(), "-dnsserver", host + ":7053");
        await().until(() -> run(
                        "curl", "-sS", "--noproxy", "*", "--cacert", pem.toString(), "https://" + host + ":7014/dir")
                .contains("newOrder"));
        return new Orders.Acme("https://" + host + ":7014/dir", "ops@shop.example", pem.toString());
    }

    private void serve(String... command) throws IOException {
        var builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(command[0] + ".log").toFile());
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().putAll(Map.of("PEBBLE_VA_NOSLEEP", "1", "PEBBLE_AUTHZREUSE", "0"));
        servers.add(builder.start());
    }

    private Path selfSigned(String name, String key) throws Exception {
        Path pem = Files.createTempFile(folder, "", ".pem");
        return Files.writeString(
                pem,
                run(
                        "sh",
                        "-c",
                        "openssl req -x509 -newkey " + key + " -nodes -keyout - -subj /CN=test -addext 'subjectAltName="
                                + name + "' 2>/dev/null"));
    }

    private static String curl(RunningProxy at, String name, String... options) throws Exception {
        return run(Stream.concat(
                        Stream.of(
                                "curl",
                                "-sS",
                                "--noproxy",
                                "*",
                                "--resolve",
                                name + ":" + HTTPS + ":" + at.host,
                                "https://" + name + ":" + HTTPS),
                        Stream.of(options))
                .toArray(String[]::new));
    }

    private static String run(String... command) throws Exception {
        return new String(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
    }
}
