package dev.slipway.system.link;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Authority;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Proxy;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One exposed {@code up} on loopback, and real workers that link to it. {@link FarNodeIT} has a real network between them. */
@SystemTest
@Order(2)
class LinkIT {

    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";
    private static final int PORT = Program.freePort();
    private static final String URL = "https://127.0.0.1:" + PORT;

    private static Platform platform;

    private final Hub hub = new Hub();
    private final Environment shop = platform.newEnvironment(hub);

    @BeforeAll
    static void expose() {
        platform = Platform.start("exposed", "--expose", "127.0.0.1:" + PORT, NO_CONTAINERS);
    }

    @AfterAll
    static void stop() {
        platform.close();
    }

    @AfterEach
    void clean() {
        shop.close();
        hub.close();
    }

    @Test
    void aLinkedNodeRunsAnUploadWithSecretsAndNothingStopsWhenUpOrTheWorkerIsRestarted() throws IOException {
        String value = "hunter2-" + UUID.randomUUID();
        try (Worker edge = platform.link(NO_CONTAINERS, "--label", "disk=ssd")) {
            shop.api().put(shop.path() + "/secrets/db", value + "\n").expect(201);
            Workload near = withSecret(shop.app("near"));
            Workload far = withSecret(uploaded("far")).on(edge);
            shop.deploy(near, far);
            Map<String, AppReport> before = Map.of("near", shop.ask("near"), "far", shop.ask("far"));
            before.values().forEach(app -> assertHas(app, value));
            assertThat(filesHolding(value, platform.data(), edge.data())).isEmpty();
            assertThat(shop.api()
                            .read("/v1/nodes/" + edge.id())
                            .path("credential")
                            .asString())
                    .isEqualTo("VALID");

            platform.stop();
            edge.kill();
            platform.start();
            edge.start();

            assertThat(shop.api()
                            .read("/v1/nodes/" + edge.id())
                            .at("/labels/disk")
                            .asString())
                    .as("what it joined with")
                    .isEqualTo("ssd");
            assertThat(Map.of("near", shop.ask("near"), "far", shop.ask("far"))).isEqualTo(before);
            JsonNode changed = shop.api()
                    .put(shop.path() + "/secrets/db", "second")
                    .expect(200)
                    .json();
            assertThat(changed.path("outdated").toString()).isEqualTo("[\"far\",\"near\"]");
            assertThat(shop.api()
                            .post("/v1/secrets/rotate-key")
                            .expect(200)
                            .json()
                            .path("resealed")
                            .asInt())
                    .isPositive();
            shop.accepted(shop.api().post(shop.path() + "/workloads/far/restart"))
                    .succeeds();
            assertHas(shop.ask("far"), "second");
            assertThat(shop.api()
                            .read(shop.path() + "/secrets")
                            .at("/items/0/outdated")
                            .toString())
                    .isEqualTo("[\"near\"]");
            Path memory = workOf(shop.ask("far")).resolve("db.conf").toRealPath();
            shop.accepted(shop.api().delete(shop.path())).succeeds();
            assertThat(memory.getParent()).doesNotExist();
        }
    }

    @Test
    void eachReasonWhyANodeCannotJoinIsOneLine() {
        String expiring = token(Map.of("id", "late", "lifetime", "1s"));
        String once = token(Map.of("id", "once"));
        String fleet = token(Map.of("uses", 2));
        String pinned = once.substring(0, once.length() - 64) + "0".repeat(64);
        Path data = Program.newFolder("once");
        Run first = Run.of(
                Program.command(
                        Map.of(), List.of("node", "--join", URL, "--invite", once, "--data", data, NO_CONTAINERS)),
                data.resolve("output"));
        try {
            first.awaitOutput("Node once is online");
            assertThat(shop.api()
                            .post(
                                    shop.path() + "/deployments",
                                    Workload.plan(shop.app("web").with("node", "once")))
                            .expect(422)
                            .text())
                    .contains("slipway.node.allow-processes=true", "invite");

            assertThat(joining(URL, pinned)).contains("is not the installation that made the invite", "0".repeat(64));
            assertThat(joining(platform.api().url(), pinned))
                    .as("where TLS has not told")
                    .contains("is not the installation");
            assertThat(joining(URL, once)).startsWith("The invite has been used");
            assertThat(joining(URL, expiring)).startsWith("The invite expired");
            assertThat(joining(URL, fleet, "--id", "once")).startsWith("The name once is taken");
            assertThat(joining(URL, fleet.substring(0, 100))).contains("cut short");
            assertThat(joining("http://deploy.test", fleet)).contains("needs https");
            assertThat(joining("http://127.0.0.1:" + PORT, fleet)).contains("speaks TLS: use --join " + URL);
        } finally {
            first.kill();
        }
    }

    @Test
    void peersShareADownloadAndARevokedNodeIsCutOffUntilItIsInvitedAgain() {
        int peerPort = Program.freePort();
        try (Worker one = platform.link(NO_CONTAINERS, "--slipway.node.transfer.peer-port=" + peerPort);
                Worker two = platform.link(NO_CONTAINERS)) {
            HubFile file = hub.serve(Builds.zip("1", Builds.MIB));
            shop.deploy(shop.app("one", file).on(one), shop.app("two", file).on(two));
            assertThat(file.timesServed()).isLessThan(1.5);
            assertThat(Tools.succeeds(
                            "curl",
                            "-fsk",
                            "--noproxy",
                            "*",
                            "https://127.0.0.1:" + peerPort + "/v1/blobs/sha256:" + file.sha256()))
                    .as("a stranger gets it from a peer")
                    .isFalse();
            AppReport running = shop.ask("two");

            shop.api().delete("/v1/nodes/" + two.id() + "/credential").expect(204);

            assertThat(two.run().awaitExit().exitCode()).isOne();
            assertThat(two.launch().awaitExit().refusal())
                    .contains("The key of node " + two.id() + " has been revoked");
            two.startAdding(
                    "--join", URL, "--invite", token(Map.of("id", two.id(), "allowProcesses", true)), NO_CONTAINERS);
            await("it is healthy").until(() -> shop.health().equals("HEALTHY"));
            assertThat(shop.ask("two")).isEqualTo(running);
        }
    }

    @Test
    void aLinkAndItsBlobsPassThroughAProxyThatAloneKnowsTheHost() throws IOException {
        try (var proxy = new ForwardProxy();
                Worker edge = platform.linkThrough(
                        "https://" + ForwardProxy.HOST + ":" + PORT,
                        Map.of("https_proxy", proxy.url(), "no_proxy", ""),
                        NO_CONTAINERS)) {
            int forTheLink = proxy.tunnels();

            shop.deploy(uploaded("web").on(edge));

            assertThat(proxy.tunnels()).isGreaterThan(forTheLink);
        }
    }

    @Test
    void aLinkPassesThroughAnNginxThatEndsTlsWithACertificateOfAnAuthority() {
        Authority authority = Authority.create();
        try (Proxy nginx = Proxy.nginxWithTls(platform, authority.certificate(), authority.key())) {
            String url = nginx.url().replace("http", "https");
            assertThat(joining(nginx.url(), token(Map.of("uses", 1)))).contains("speaks TLS");
            assertThat(joining(url, token(Map.of("uses", 1))))
                    .as("while nobody trusts that")
                    .contains("is not the installation");
            try (Worker edge =
                    platform.linkThrough(url, Map.of("SLIPWAY_JAVA_OPTS", authority.javaOptions()), NO_CONTAINERS)) {
                shop.deploy(uploaded("web").on(edge));
                assertThat(Program.run(
                                        Map.of(
                                                "SLIPWAY_URL",
                                                url,
                                                "SLIPWAY_TOKEN",
                                                platform.connection()
                                                        .path("token")
                                                        .asString(),
                                                "SLIPWAY_JAVA_OPTS",
                                                authority.javaOptions()),
                                        "exec",
                                        shop.name(),
                                        "web",
                                        "--",
                                        "echo",
                                        "through")
                                .succeeded()
                                .output())
                        .contains("through");
                AppReport running = shop.ask("web");

                nginx.stop();
                edge.run().awaitOutput("Workloads keep running");
                nginx.start();

                shop.deploy(uploaded("web").on(edge));
                assertThat(shop.ask("web").pid()).isNotEqualTo(running.pid());
            }
        }
    }

    @Test
    void curlAcceptsTheOwnCertificateByItsFileOrItsPinAndANodeNeedsNoAuthorityForAGivenOne() {
        String ready = URL + "/actuator/health/readiness";
        String ownPin = platform.invite(Map.of("uses", 1)).required("curlPin").asString();
        assertThat(curl(
                        "--cacert",
                        platform.data().resolve("gateway/certificate.pem").toString(),
                        ready))
                .isTrue();
        assertThat(curl("-k", "--pinnedpubkey", ownPin, ready)).isTrue();
        Authority authority = Authority.create();
        try (Worker edge = platform.link(NO_CONTAINERS)) {
            platform.stop();
            platform.startAdding("--certificate", authority.certificate(), "--certificate-key", authority.key());

            assertThat(curl("--cacert", authority.certificate().toString(), ready))
                    .isTrue();
            assertThat(curl("-k", "--pinnedpubkey", ownPin, ready)).isFalse();
            shop.deploy(uploaded("web").on(edge));
        } finally {
            platform.stop();
            platform.start();
        }
    }

    private static boolean curl(String... arguments) {
        return Tools.succeeds(Stream.concat(Stream.of("curl", "-fsS", "--noproxy", "*"), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private static String token(Map<String, Object> invite) {
        return platform.invite(invite).required("token").asString();
    }

    private static String joining(String url, String token, String... more) {
        Stream<Object> arguments =
                Stream.of("node", "--join", url, "--invite", token, "--data", Program.newFolder("refused"));
        return Program.run(Map.of(), Stream.concat(arguments, Stream.of(more)).toArray())
                .refusal();
    }

    private Workload uploaded(String name) {
        HubFile file = hub.serve(Builds.zip("1", 0));
        shop.api().put("/v1/blobs/sha256:" + file.sha256(), file.content()).expect(201);
        return shop.app(name).with("artifact", Map.of("blob", "sha256:" + file.sha256()));
    }

    private static Workload withSecret(Workload app) {
        return app.with("secrets", Map.of("PASSWORD", "db"))
                .with("env", Map.of("DB_URL", "sql://shop:${secret:db}@db/${SLIPWAY_REPLICA}"))
                .with("files", Map.of("db.conf", "password = ${secret:db}"));
    }

    private static void assertHas(AppReport app, String value) {
        assertThat(app.env()).containsEntry("PASSWORD", value).containsEntry("DB_URL", "sql://shop:" + value + "@db/0");
        assertThat(workOf(app).resolve("db.conf")).hasContent("password = " + value);
    }

    private static Path workOf(AppReport app) {
        return Path.of(app.env().get("HOME"));
    }

    /** Follows no link. */
    private static List<String> filesHolding(String text, Path... folders) throws IOException {
        List<String> command = new ArrayList<>(List.of("grep", "-rlsF", text));
        Stream.of(folders).forEach(folder -> command.add(folder.toString()));
        return new ProcessBuilder(command).start().inputReader().lines().toList();
    }
}
