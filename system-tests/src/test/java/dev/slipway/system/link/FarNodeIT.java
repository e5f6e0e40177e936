package dev.slipway.system.link;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.FakeClock;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Internet;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Unchecked;
import java.io.IOException;
import java.io.StringReader;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A node behind NAT, with Slipway's default timeouts. The profile {@code far-node} cuts it off for ten minutes. */
@Order(2)
class FarNodeIT {

    /** Beyond the time that it takes to be called lost. */
    private static final Duration BLACKHOLE = Duration.parse(System.getProperty("far-node.blackhole", "PT0S"));

    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";
    private static final String URL = "https://" + Internet.SERVER + ":7443";
    private static final String SECRET = "opensesame-" + UUID.randomUUID();
    private static final Map<String, String> UNCACHED = Map.of("SLIPWAY_CACHE", "");

    private final Path folder = Program.newFolder("far-node");
    private final Path serverData = folder.resolve("server");
    private final Path farData = folder.resolve("far");
    private final FakeClock clock = new FakeClock(folder.resolve("clock"));
    private Internet internet;
    private Run up;
    private Run worker;
    private String token;
    private String address;
    private Properties running;

    @BeforeEach
    void build() {
        Internet.requirePossible();
        Tools.require(FakeClock.library().isPresent(), "Shifting a worker's clock needs libfaketime");
        internet = new Internet();
    }

    @AfterEach
    void tearDown() throws IOException {
        if (internet != null) {
            internet.close();
            forgetMemory();
        }
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void aNodeBehindNatJoinsRunsAnUploadWithASecretAndRidesOutWhatFarNodesMeet() throws Exception {
        startUp();
        joinAndDeploy();
        anAddressThatIsOfNoUseIsRefusedAtOnce();
        ridesOutABlackhole();
        ridesOutAChangedAddress();
        ridesOutAWrongClockAndAKilledGateway();
        comesBackFromARebootWhileCutOff();
    }

    private void joinAndDeploy() throws IOException {
        Matcher line = Pattern.compile("(?m)^slipway node --join (\\S+) --invite (\\S+)")
                .matcher(cli("nodes", "invite", "edge-1", "--label", "region=eu", "--allow-processes")
                        .succeeded()
                        .output());
        assertThat(line.find()).isTrue();
        startWorker("--join", line.group(1), "--invite", line.group(2), NO_CONTAINERS);
        worker.awaitOutput("Node edge-1 is online");
        assertThat(node().path("address").asString()).isEqualTo(Internet.FAR);

        cli("secret", "import", "shop", Files.writeString(folder.resolve(".env"), "db=" + SECRET + "\n"))
                .succeeded();
        cli("deploy", plan("1")).succeeded();

        running = app();
        assertThat(running.getProperty("env.PASSWORD")).isEqualTo(SECRET);
    }

    private void anAddressThatIsOfNoUseIsRefusedAtOnce() throws IOException {
        for (List<String> nodes : List.of(List.of("local", "edge-1"), List.of("edge-1", "local"))) {
            Path plan = Files.writeString(folder.resolve("split.yaml"), """
                    environment: split
                    workloads:
                      db: {command: [sleep, "600"], ports: {sql: {}}, node: %s}
                      web: {command: [sleep, "600"], dependsOn: [db], node: %s}
                    """.formatted(nodes.get(0), nodes.get(1)));
            for (Run refused : List.of(cli("deploy", plan, "--dry-run"), cli("deploy", plan))) {
                assertThat(refused.exitCode()).isOne();
                assertThat(refused.output()).contains("advertise-host");
            }
        }
    }

    private void ridesOutABlackhole() throws InterruptedException {
        internet.blackhole();
        awaitState("LOST");
        Thread.sleep(BLACKHOLE.toMillis());
        assertThat(app()).isEqualTo(running);

        internet.mend();

        awaitHealthy();
    }

    private void ridesOutAChangedAddress() {
        internet.moveFarTo("192.168.77.9");

        await("it is listed under its new address")
                .until(() -> instance().at("/addresses/http").asString().startsWith("192.168.77.9:"));
        awaitHealthy();
    }

    /** Three years ago the gateway's certificate was not valid yet. */
    private void ridesOutAWrongClockAndAKilledGateway() throws IOException {
        clock.shift(Duration.ofDays(-3 * 365));
        up.kill();
        startUp();
        await("it is back").until(() -> {
            assertThat(node().path("state").asString()).isNotEqualTo("LOST");
            return worker.output()
                    .strip()
                    .lines()
                    .reduce((before, last) -> last)
                    .orElseThrow()
                    .contains("is online");
        });
        awaitHealthy();

        cli("deploy", plan("2")).succeeded();
        running = app();
        assertThat(running.getProperty("release")).isEqualTo("2");
    }

    private void comesBackFromARebootWhileCutOff() throws IOException {
        internet.blackhole();
        internet.far().killEverything();
        forgetMemory();

        startWorker();

        await("the app is back").until(() -> !app().isEmpty());
        running = app();
        assertThat(running.getProperty("env.PASSWORD")).isEqualTo(SECRET);
        assertThat(Path.of(running.getProperty("env.HOME"), "db.conf")).hasContent("password = " + SECRET);
        assertThat(Tools.succeeds("grep", "-rqF", SECRET, farData.toString(), serverData.toString()))
                .as("it is on a disk")
                .isFalse();
        internet.mend();
        worker.awaitOutput("is online");
        awaitHealthy();
    }

    private void startUp() {
        up = internet.server()
                .start(
                        UNCACHED,
                        "up",
                        "--data",
                        serverData,
                        "--expose",
                        "0.0.0.0:7443",
                        "--public-url",
                        URL,
                        NO_CONTAINERS);
        up.awaitOutput("Slipway is ready");
        token = JsonMapper.shared()
                .readTree(serverData.resolve("connection.json"))
                .required("token")
                .asString();
    }

    private void startWorker(Object... arguments) {
        Map<String, String> variables = new HashMap<>(clock.variables());
        variables.putAll(UNCACHED);
        worker = internet.far()
                .start(
                        variables,
                        Stream.concat(Stream.of("node", "--data", farData), Stream.of(arguments))
                                .toArray());
    }

    private Path plan(String release) throws IOException {
        Files.write(folder.resolve("app.jar"), Builds.jar(release));
        return Files.writeString(folder.resolve("shop.yaml"), """
                environment: shop
                workloads:
                  web:
                    artifact: {path: app.jar}
                    nodeLabels: {region: eu}
                    ports: {http: {}}
                    health: {http: /}
                    update: {settle: 0s}
                    secrets: {PASSWORD: db}
                    files: {db.conf: "password = ${secret:db}"}
                """);
    }

    private void awaitState(String state) {
        await("it is " + state)
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> node().path("state").asString().equals(state));
    }

    /** With the process that it had. */
    private void awaitHealthy() {
        awaitState("ONLINE");
        await("the shop is healthy")
                .until(() -> read("environments/shop").path("health").asString().equals("HEALTHY"));
        assertThat(app()).isEqualTo(running);
    }

    private Properties app() {
        address = instance().at("/addresses/http").asString(address);
        var report = new Properties();
        String answer = internet.far().get("http://127.0.0.1:" + address.replaceFirst(".*:", ""), "none");
        return Unchecked.get(() -> {
            report.load(new StringReader(answer));
            return report;
        });
    }

    private JsonNode instance() {
        return read("environments/shop").at("/instances/0");
    }

    private JsonNode node() {
        return read("nodes/edge-1");
    }

    private JsonNode read(String path) {
        return JsonMapper.shared().readTree(internet.server().get("http://127.0.0.1:7480/v1/" + path, token));
    }

    private Run cli(Object... arguments) {
        return internet.server()
                .start(Map.of("SLIPWAY_DATA", serverData.toString()), arguments)
                .awaitExit();
    }

    private void forgetMemory() throws IOException {
        if (Files.exists(farData.resolve("instances"))) {
            try (Stream<Path> instances = Files.list(farData.resolve("instances"))) {
                for (Path link : instances
                        .map(instance -> instance.resolve("memory"))
                        .filter(Files::exists)
                        .toList()) {
                    FileSystemUtils.deleteRecursively(link.toRealPath());
                }
            }
        }
    }
}
