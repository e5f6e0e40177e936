package dev.slipway.system.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on loopback, with the alert rules that Slipway ships. */
final class Prometheus implements AutoCloseable {

    static final Path SHIPPED = Path.of("../deploy/grafana").toAbsolutePath().normalize();

    private static final String CONFIGURATION = """
            global: {scrape_interval: 1s, scrape_timeout: 1s, evaluation_interval: 1s}
            rule_files: ['%s']
            scrape_configs:
              - job_name: slipway-gateway
                metrics_path: /actuator/prometheus
                authorization: {credentials: '%s'}
                static_configs: [{targets: ['%s']}]
              - job_name: slipway-node
                metrics_path: /actuator/prometheus
                static_configs: [{targets: ['%s']}]
            """;

    private final Process process;
    private final Api api;

    Prometheus(String gateway, String token, String node) throws IOException {
        Path folder = Program.newFolder("prometheus");
        Path file = Files.writeString(
                folder.resolve("prometheus.yaml"),
                CONFIGURATION.formatted(SHIPPED.resolve("alerts.yaml"), token, gateway, node));
        String address = "127.0.0.1:" + Program.freePort();
        api = Api.at(address);
        process = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + file,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=" + address)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output.txt").toFile())
                .start();
    }

    static boolean isInstalled() {
        return Stream.of("prometheus", "promtool")
                .allMatch(tool -> Stream.of(System.getenv("PATH").split(":"))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, tool))));
    }

    /** Its exit code and what it said. */
    record Verdict(int exitCode, String output) {}

    static Verdict promtool(String... arguments) throws IOException, InterruptedException {
        Process tool = new ProcessBuilder(Stream.concat(Stream.of("promtool"), Stream.of(arguments))
                        .toList())
                .directory(SHIPPED.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
        return new Verdict(tool.waitFor(), output);
    }

    void awaitTargets(int count) {
        Patience.await("Prometheus has scraped its targets")
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(query("sum(up)")).containsExactly((double) count));
    }

    /** The value of each series that it finds now. */
    List<Double> query(String expression) {
        return api.read("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .at("/data/result")
                .valueStream()
                .map(series -> Double.valueOf(series.at("/value/1").asString()))
                .toList();
    }

    List<JsonNode> rules() {
        return api.read("/api/v1/rules")
                .at("/data/groups/0/rules")
                .valueStream()
                .toList();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
