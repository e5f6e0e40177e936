package dev.slipway.system.benchmark;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Proxy;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Loads the node's proxy, Traefik and nginx in turn, each in front of the same instance. It fails if a request does. */
class ProxyBenchmark {
    private static final int SECONDS = Integer.getInteger("benchmark.seconds", 20);
    private static final String APP =
            "server { listen 127.0.0.1:${PORT_HTTP}; keepalive_requests 100000000; return 200 \"Hello\\n\"; }";

    private final MarkdownTable table = new MarkdownTable("Through", "Requests a second", "p99", "Resident memory");

    @Test
    void smallAnswersOverKeptConnections() throws IOException {
        int port = Program.freePort();
        try (var hub = new Hub();
                Platform platform = Platform.start("proxy");
                Environment shop = platform.newEnvironment(hub)) {
            shop.deploy(new Workload(
                    "web",
                    Map.of(
                            "command",
                            List.of(Tools.find("nginx").toString(), "-p", ".", "-e", "stderr", "-c", "main.conf"),
                            "files",
                            Map.of("main.conf", Proxy.NGINX_MAIN, "nginx.conf", APP),
                            "ports",
                            Map.of("http", Map.of("stable", port)),
                            "health",
                            Map.of("http", "/"))));
            measure("Nothing", "http://" + shop.address("web"), null);
            measure("Slipway's proxy", "http://127.0.0.1:" + port, proxyOf(platform));
            try (Proxy traefik = Proxy.traefik(shop)) {
                await("Traefik has its route")
                        .until(() -> new Api(traefik.url()).get("/").status() == 200);
                measure("Traefik", traefik.url(), traefik.pid());
            }
            try (Proxy nginx = Proxy.nginxBefore(shop.address("web"))) {
                measure("nginx", nginx.url(), nginx.pid());
            }
        }
        table.print();
    }

    private void measure(String name, String url, Long pid) throws IOException {
        load(url);
        String report = load(url);
        assertThat(report).doesNotContain("Non-2xx", "Socket errors");
        Matcher p99 = find("99%\\s+([\\d.]+)(us|ms|s)", report);
        table.row(
                name,
                MarkdownTable.figure(Double.parseDouble(
                        find("Requests/sec:\\s+([\\d.]+)", report).group(1))),
                MarkdownTable.figure(
                        Double.parseDouble(p99.group(1))
                                * Map.of("us", 0.001, "ms", 1.0, "s", 1000.0).get(p99.group(2)),
                        "ms"),
                pid == null ? "" : MarkdownTable.figure(residentMegabytes(pid), "MB"));
    }

    private static String load(String url) {
        return Run.of(
                        new ProcessBuilder(
                                Tools.find("wrk").toString(),
                                "-t1",
                                "-c64",
                                "-d" + SECONDS + "s",
                                "--latency",
                                url + "/"),
                        Program.newFolder("wrk").resolve("output"))
                .awaitExit()
                .succeeded()
                .output();
    }

    /** Not PSS, which would share the JVM's own pages out with the platform's. */
    private static double residentMegabytes(long pid) throws IOException {
        String status = Files.readString(Path.of("/proc/" + pid + "/status"));
        return Long.parseLong(find("VmRSS:\\s+(\\d+)", status).group(1)) * 1024 / 1e6;
    }

    private static long proxyOf(Platform platform) {
        return ProcessHandle.of(platform.run().pid())
                .orElseThrow()
                .descendants()
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .findFirst()
                .orElseThrow()
                .pid();
    }

    private static Matcher find(String pattern, String text) {
        Matcher matcher = Pattern.compile(pattern).matcher(text);
        assertThat(matcher.find()).as(text).isTrue();
        return matcher;
    }
}
