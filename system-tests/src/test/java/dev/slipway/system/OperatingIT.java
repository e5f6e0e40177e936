package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Receiver;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Runs, exec, scaling, healing, volumes, usage and the audit trail, with processes on a linked node. */
@SystemTest
@Order(2)
class OperatingIT {
    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";

    private static Platform platform;
    private static Worker edge;

    private final Hub hub = new Hub();
    private final Environment shop = platform.newEnvironment(hub);
    private final Path folder = Program.newFolder("operating");

    @BeforeAll
    static void start() {
        platform = Platform.start(
                "operating",
                "--expose",
                "127.0.0.1:" + Program.freePort(),
                NO_CONTAINERS,
                "--slipway.gateway.notifications.trouble-after=1s",
                "--slipway.gateway.notifications.recovered-after=2s");
        edge = platform.link(NO_CONTAINERS);
    }

    @AfterAll
    static void stop() {
        edge.close();
        platform.close();
    }

    @AfterEach
    void clean() {
        shop.close();
        hub.close();
    }

    @Test
    void aRunHasTheWorkloadsVariablesAndExitsWithItsCodeAndMakesNoVersion() {
        shop.api().post("/v1/environments", Map.of("name", shop.name()));
        shop.api().put(shop.path() + "/secrets/key", "hunter2").expect(201);
        shop.deploy(
                service("db").with("volumes", Map.of("data", "data")).with("secrets", Map.of("KEY", "key")),
                job("flaky", "echo try >>d/tries; wc -l <d/tries; test $(wc -l <d/tries) -ge 3")
                        .with("mounts", Map.of("db/data", "d"))
                        .with("retries", 2),
                job("slow", "sleep 600")
                        .with("schedule", "0 0 29 2 *")
                        .with("timeout", "1s")
                        .on(edge));

        Run command = cli("run", "db", "--", "sh", "-c", "echo ${#KEY}; exit 7");
        assertThat(command.exitCode()).as(command.output()).isEqualTo(7);
        assertThat(command.output().lines()).contains("7");
        assertThat(cli("run", "flaky").succeeded().output().lines()).contains("4");
        assertThat(cli("run", "slow").output()).contains("TIMED_OUT");
        assertThat(cli("run", "db").refusal()).contains("needs a command");
        String id = cli("run", "db", "--detach", "--", "sleep", "600")
                .succeeded()
                .output()
                .strip();
        assertThat(platform.cli("cancel", id).succeeded().output()).contains("CANCELLED");

        assertThat(shop.api()
                        .read(shop.path() + "/runs")
                        .path("items")
                        .valueStream()
                        .map(run -> run.path("state").asString()))
                .containsExactly("CANCELLED", "FAILED", "SUCCEEDED", "FAILED");
        assertThat(cli("runs").succeeded().output()).contains("0 0 29 2 *", "-02-29T00:00:00Z");
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 1));
        assertThat(shop.health()).isEqualTo("HEALTHY");
    }

    @Test
    void execPassesBytesAndGivesATerminalAndEndsWithItsToken() throws IOException, InterruptedException {
        shop.deploy(
                service("web").with("env", Map.of("MODE", "live")),
                job("once", "true").on(edge));
        byte[] noise = new byte[20 * Builds.MIB];
        new Random(1).nextBytes(noise);
        Process piped = client(Map.of(), "exec", shop.name(), "web", "--", "sh", "-c", "cat; echo $MODE >&2; exit 3")
                .redirectErrorStream(false)
                .redirectInput(Files.write(folder.resolve("in"), noise).toFile())
                .redirectOutput(folder.resolve("out").toFile())
                .start();
        assertThat(piped.getErrorStream()).hasContent("live");
        assertThat(piped.waitFor()).isEqualTo(3);
        assertThat(folder.resolve("out")).hasSameBinaryContentAs(folder.resolve("in"));

        ProcessBuilder atATerminal =
                client(Map.of("TERM", "xterm"), "exec", shop.name(), "web", "--", "sh", "-c", "'stty size; exit 4'");
        atATerminal.command(
                "script", "-qec", "stty rows 31 cols 97; " + String.join(" ", atATerminal.command()), "/dev/null");
        Run terminal = Run.of(atATerminal, folder.resolve("terminal")).awaitExit();
        assertThat(terminal.output()).contains("31 97");
        assertThat(terminal.exitCode()).isEqualTo(4);

        assertThat(cli("exec", "once", "--", "true").refusal()).contains("once is not running");
        assertThat(cli("forward", "web", "http").refusal()).contains("http");
        assertThat(Run.of(client(as(token("read")), "exec", shop.name(), "web", "--", "true"), folder.resolve("read"))
                        .awaitExit()
                        .refusal())
                .contains("needs the role deploy");

        JsonNode token = token("deploy");
        Run open = Run.of(
                client(as(token), "exec", shop.name(), "web", "--", "sh", "-c", "echo $$; exec sleep 600"),
                folder.resolve("open"));
        open.awaitOutput("\n");
        ProcessHandle command =
                ProcessHandle.of(Long.parseLong(open.output().strip())).orElseThrow();
        shop.api().delete("/v1/tokens/" + token.path("id").asString()).expect(204);
        assertThat(open.awaitExit().output()).contains("revoked");
        await("the command has ended").until(() -> !command.isAlive());
        assertThat(platform.cli("audit", "--by", "ada").succeeded().output())
                .contains("instance.exec", shop.name())
                .doesNotContain("sleep");
        assertThat(platform.cli("audit", "--action", "token").succeeded().output())
                .contains("token.create", "token.revoke", "ada");
    }

    @Test
    void aScaleTouchesNothingElseAndUsageIsShown() {
        Workload web = service("web");
        shop.deploy(web);
        JsonNode first = shop.instances("web").get(0).path("generation");
        cli("scale", "web", 3).succeeded();
        assertThat(shop.instances("web"))
                .hasSize(3)
                .first()
                .extracting(instance -> instance.path("generation"))
                .isEqualTo(first);
        assertThat(cli("status").output()).contains("web to 3 (the plan has 1)");
        assertThat(shop.api()
                        .post(shop.path() + "/deployments?dryRun=true", Workload.plan(web))
                        .expect(200)
                        .text())
                .contains("scale");
        assertThat(cli("scale", "web", 5001).refusal()).contains("at most 5000");

        await("all are measured")
                .until(() -> shop.api()
                                .read("/v1/usage?environment=" + shop.name())
                                .path("instances")
                                .size()
                        == 3);
        assertThat(cli("top").succeeded().output())
                .contains("web/2", edge.id(), "iB")
                .doesNotContain(" 0 B");
        assertThat(shop.api()
                        .get("/actuator/prometheus?linkedUsage=true")
                        .expect(200)
                        .text())
                .contains(
                        "slipway_instance_memory_bytes{environment=\"" + shop.name() + "\"",
                        "slipway_node_disk_free_bytes{node=\"" + edge.id() + "\"}",
                        "slipway_environment_health{environment=\"" + shop.name() + "\",health=\"HEALTHY\"} 1");

        cli("scale", "web", 0).succeeded();
        assertThat(shop.instances("web")).isEmpty();
        assertThat(cli("exec", "web", "--", "true").refusal()).contains("web is not running");
    }

    @Test
    void aHungInstanceIsRestartedAndReceiversAreToldThroughAnOutageAndARestart() throws IOException {
        try (var receiver = new Receiver();
                var slack = new Receiver();
                var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            subscribe("http://127.0.0.1:" + silent.getLocalPort(), "json");
            JsonNode added = subscribe(receiver.url(), "json");
            String deliveries = "/v1/notifications/" + added.path("id").asString() + "/deliveries";
            receiver.trust(added.path("secret").asString());
            slack.trust(subscribe(slack.url(), "slack").path("secret").asString());
            receiver.setDown(true);
            shop.deploy(Workload.script("web", "rm -f hung; exec sleep 600")
                    .on(edge)
                    .with(
                            "health",
                            Map.of(
                                    "command",
                                    List.of("test", "!", "-e", "hung"),
                                    "interval",
                                    "200ms",
                                    "restartAfter",
                                    "8s")));
            await("a try has failed")
                    .until(() -> shop.api()
                            .read(deliveries)
                            .at("/items/0/result")
                            .asString("")
                            .equals("HTTP 503"));
            await("Slack is told").until(() -> !slack.all().isEmpty());
            assertThat(slack.all().get(0).path("text").asString()).endsWith(shop.name() + " has succeeded.");

            platform.stop();
            receiver.setDown(false);
            platform.start();
            receiver.await("deployment.succeeded");
            await("the node is back")
                    .until(() -> cli("exec", "web", "--", "touch", "hung").exitCode() == 0);
            receiver.await("environment.recovered");

            assertThat(shop.instances("web").get(0).path("restarts").asInt()).isOne();
            assertThat(receiver.all().stream().map(event -> event.path("type").asString()))
                    .containsExactly("deployment.succeeded", "environment.degraded", "environment.recovered");
            platform.cli(
                            "notifications",
                            "resend",
                            added.path("id").asString(),
                            shop.api().read(deliveries).at("/items/2/id").asString())
                    .succeeded();
            await("it comes again")
                    .until(() -> receiver.all("deployment.succeeded").size() == 2);
            assertThat(platform.cli("notifications").succeeded().output()).doesNotContain("hunter2");
        }
    }

    @Test
    void aVolumeIsExportedImportedRenamedAndTakenAlongByADrain() throws IOException {
        try (Worker other = platform.link(NO_CONTAINERS, "--label", "disk=" + shop.name())) {
            Workload db = Workload.script("db", "exec sleep 600").with("volumes", Map.of("data", "data"));
            shop.deploy(db.on(other));
            cli("exec", "db", "--", "sh", "-c", "echo first >data/row; ln -s row data/link; mkdir -m 555 data/sealed")
                    .succeeded();
            Path archive = folder.resolve("data.tar.gz");
            platform.cli("volume", "export", shop.name(), "db/0/data", archive).succeeded();
            cli("exec", "db", "--", "sh", "-c", "echo second >data/row; touch data/later")
                    .succeeded();

            Path cut = Files.write(
                    folder.resolve("cut.tar.gz"),
                    Arrays.copyOf(Files.readAllBytes(archive), (int) Files.size(archive) - 9));
            assertThat(platform.cli("volume", "import", shop.name(), "db/data", cut, "--replace")
                            .output())
                    .contains("BAD_ARTIFACT", "was not imported", "data is as it was");
            assertThat(platform.cli(
                                    "volume",
                                    "import",
                                    shop.name(),
                                    "db/data",
                                    Files.writeString(folder.resolve("text"), "no"),
                                    "--replace")
                            .output())
                    .contains("expected a .tar.gz");
            assertThat(platform.cli("volume", "import", shop.name(), "db/data", archive)
                            .output())
                    .contains("add --replace");
            assertThat(contentOf("db")).isEqualTo("second later link row sealed");
            platform.cli("volume", "import", shop.name(), "db/data", archive, "--replace")
                    .succeeded();
            assertThat(contentOf("db")).isEqualTo("first link row sealed");

            shop.deploy(Workload.script("store", "exec sleep 600")
                    .with("volumes", Map.of("data", "data"))
                    .with("renamedFrom", "db")
                    .anywhere());
            assertThat(contentOf("store")).isEqualTo("first link row sealed");
            platform.cli("nodes", "drain", other.id(), "--volumes").succeeded();
            assertThat(contentOf("store")).isEqualTo("first link row sealed");
            assertThat(platform.cli("volumes", shop.name()).succeeded().output())
                    .contains("store/0/data")
                    .doesNotContain(other.id(), "db/0");
        }
    }

    @Test
    void theDashboardScalesRunsAndShowsUsageReceiversAndWhoDidIt() {
        shop.deploy(
                service("web"),
                job("report", "echo '<b>done</b>'")
                        .with("schedule", "0 0 29 2 *")
                        .on(edge));
        try (var browser = Browser.chromium();
                var receiver = new Receiver()) {
            browser.signIn(shop.api(), "/environments/" + shop.name());
            browser.press(".card button", "Scale");
            browser.type("dialog input", "2");
            browser.press("dialog button", "Scale");
            browser.sees(".heading .badge", "Succeeded");
            browser.open(shop.api().url() + "/environments/" + shop.name() + "/runs");
            browser.press(".card button", "Run now");
            browser.press("dialog button", "Run now");
            browser.sees("[role=log]", "<b>done</b>");
            browser.sees("[aria-label=Runs]", "report", "Succeeded");
            browser.press("[aria-label=Runs] button", "Run");
            browser.type("dialog [name=command]", "echo $((6 * 7)) rows");
            browser.press("dialog button", "Run");
            browser.sees("[role=log]", "42 rows");
            browser.press(".tabs a", "Usage");
            browser.sees("[aria-label=Usage]", "web/1", "iB");
            browser.press(".top a", "Notifications");
            browser.press(".heading button", "Add a receiver");
            browser.type("dialog [name=url]", receiver.url());
            browser.press("dialog button", "Add a receiver");
            browser.sees(".notice", "whsec_");
            browser.press(".top a", "Audit");
            browser.sees("main", "deployment.scale", "web to 2", "run.start", "notification.add");
            assertThat(browser.errors()).isEmpty();
        }
    }

    private String contentOf(String workload) {
        return cli("exec", workload, "--", "sh", "-c", "echo $(cat data/link; ls data/)")
                .succeeded()
                .output()
                .strip();
    }

    private JsonNode subscribe(String url, String format) {
        return shop.api()
                .post(
                        "/v1/notifications",
                        Map.of(
                                "url",
                                url,
                                "format",
                                format,
                                "environments",
                                List.of(shop.name()),
                                "events",
                                List.of("deployment.succeeded", "environment.degraded", "environment.recovered")))
                .expect(201)
                .json();
    }

    private static Workload service(String name) {
        return Workload.script(name, "exec sleep 600").on(edge);
    }

    private static Workload job(String name, String script) {
        return new Workload(name, Map.of("lifecycle", "job", "command", List.of("sh", "-c", script)));
    }

    private JsonNode token(String role) {
        return shop.api()
                .post("/v1/tokens", Map.of("subject", "ada", "role", role, "environments", List.of(shop.name())))
                .expect(201)
                .json();
    }

    private Map<String, String> as(JsonNode token) {
        return Map.of(
                "SLIPWAY_URL",
                shop.api().url(),
                "SLIPWAY_TOKEN",
                token.path("token").asString());
    }

    private Run cli(String command, Object... rest) {
        return platform.cli(
                Stream.concat(Stream.of(command, shop.name()), Stream.of(rest)).toArray());
    }

    private static ProcessBuilder client(Map<String, String> variables, Object... arguments) {
        Map<String, String> all = new HashMap<>(variables);
        if (!all.containsKey("SLIPWAY_URL")) {
            all.put("SLIPWAY_DATA", platform.data().toString());
        }
        return Program.command(all, List.of(arguments));
    }
}
