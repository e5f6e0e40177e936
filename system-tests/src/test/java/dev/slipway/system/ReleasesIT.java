package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Visitors;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Stable addresses under load, and the canaries behind them. */
@SystemTest
class ReleasesIT {
    private static final Map<String, Object> QUICK = Map.of("settle", "0s", "grace", "0s");

    @Test
    void noRequestIsDroppedWhateverHappensToTheReleaseTheNodesOrThePlatform(Hub hub) {
        try (Platform platform = Platform.start("releases");
                Worker other = platform.link("--slipway.node.advertise-host=127.0.0.1")) {
            Environment shop = platform.newEnvironment(hub);
            int port = Program.freePort();
            Function<String, Workload> web = release -> shop.app("web", release)
                    .anywhere()
                    .with("replicas", 2)
                    .with("update", QUICK)
                    .with("ports", Map.of("http", Map.of("stable", port, "servedOn", List.of(other.id()))));
            // The first node to need the port keeps it, for all that share its address.
            shop.deploy(web.apply("1").on(other).with("replicas", 1));
            try (var visitors = new Visitors("http://127.0.0.1:" + port)) {
                visitors.awaitOne("1");
                shop.deploy(web.apply("2"));
                assertThat(visitors.haveSeen()).as("a rolling update").containsExactly("1", "2");

                Workload canary = web.apply("3")
                        .with(
                                "update",
                                Map.of(
                                        "settle",
                                        "0s",
                                        "grace",
                                        "0s",
                                        "canary",
                                        Map.of("traffic", "30%", "approve", true)));
                Deployment cancelled = awaitingApproval(shop.submit(canary));
                visitors.awaitOne("3");
                cancelled.cancel().expect(202);
                cancelled.endsAs("CANCELLED");
                assertThat(visitors.haveSeen()).as("a canary and its cancel").containsExactly("2", "3");
                assertThat(visitors.haveSeen()).containsExactly("2");

                awaitingApproval(shop.submit(canary));
                assertThat(platform.cli("approve", shop.name()).succeeded().output())
                        .contains("SUCCEEDED", "127.0.0.1:" + port);
                shop.accepted(shop.api().post(shop.path() + "/rollback", Map.of("version", 2)))
                        .succeeds();
                assertThat(visitors.haveSeen()).as("an approval and a rollback").containsExactly("2", "3");

                platform.api().put("/v1/nodes/" + other.id() + "/drain").expect(200);
                await("the node is empty")
                        .until(() -> shop.instances("web").stream()
                                .noneMatch(instance ->
                                        instance.path("node").asString().equals(other.id())));
                assertThat(visitors.haveSeen()).as("a drain").containsExactly("2");

                other.kill();
                assertThat(visitors.haveSeen()).as("a dead worker").containsExactly("2");
                other.start();
                platform.kill();
                assertThat(visitors.haveSeen()).as("a dead control plane").containsExactly("2");
                platform.start();
                shop.deploy(web.apply("4"));
                assertThat(visitors.haveSeen())
                        .as("an update through the adopted proxy")
                        .containsExactly("2", "4");
            }
            shop.accepted(shop.api().delete(shop.path())).succeeds();
            assertThat(Api.at("127.0.0.1:" + port).answers()).isFalse();
        }
    }

    @Test
    void aNodeThatWasLostLetsItsProxyFinishBeforeItStopsAnInstance(Platform platform, Environment shop) {
        try (Worker away = platform.link("--slipway.node.advertise-host=127.0.0.1")) {
            int port = Program.freePort();
            Map<String, Object> update =
                    Map.of("settle", "0s", "grace", "0s", "canary", Map.of("traffic", "90%", "approve", true));
            Function<String, Workload> web = release -> shop.app("web", release)
                    .on(away)
                    .with("update", update)
                    .with("ports", Map.of("http", Map.of("stable", port, "servedOn", List.of(away.id()))));
            shop.deploy(web.apply("1"));
            Deployment canary = awaitingApproval(shop.submit(web.apply("2")));
            try (var visitors = new Visitors("http://127.0.0.1:" + port)) {
                visitors.awaitOne("2");
                away.kill();
                canary.cancel().expect(202);
                canary.endsAs("CANCELLED");

                away.start();

                await("only the first release answers").until(() -> {
                    Set<String> seen = visitors.haveSeen();
                    assertThat(seen).isSubsetOf("1", "2");
                    return seen.equals(Set.of("1"));
                });
                assertThat(visitors.haveSeen()).isSubsetOf("1", "2");
            }
            shop.accepted(shop.api().delete(shop.path())).succeeds();
        }
    }

    @Test
    void aBuildThatPassesItsCheckAndFailsAFifthOfItsRequestsIsRolledBackAndAGoodOneGoesOn(Environment shop) {
        int port = Program.freePort();
        Function<String, Workload> web = release -> stable(shop.app("web", release), port)
                .with(
                        "update",
                        Map.of("settle", "0s", "grace", "0s", "canary", Map.of("traffic", "50%", "bake", "15s")));
        shop.deploy(web.apply("old"));
        try (var visitors = new Visitors("http://127.0.0.1:" + port)) {
            Deployment flawed = shop.submit(web.apply("flawed")
                    .with("env", Map.of("FAIL_EVERY", "5"))
                    .with(
                            "update",
                            Map.of("settle", "0s", "grace", "0s", "canary", Map.of("traffic", "50%", "bake", "5m"))));

            assertThat(flawed.failsWith("CANARY_FAILED")).contains("failed 0 of");
            assertThat(flawed.read().at("/traffic/0/verdict").asString()).isEqualTo("MORE_ERRORS");
            visitors.haveSeen();
            assertThat(visitors.haveSeen()).containsExactly("old");

            JsonNode good = shop.deploy(web.apply("good")).read();

            assertThat(good.at("/traffic/0/verdict").asString()).isEqualTo("NO_WORSE");
            assertThat(visitors.haveSeen()).containsExactly("good", "old");
        }
    }

    @Test
    void requestsWaitWhileAVolumesOnlyReplicaIsReplacedAndItsDependentRunsOn(Environment shop) {
        int port = Program.freePort();
        Function<String, Workload> db =
                release -> stable(shop.app("db", release), port).with("volumes", Map.of("data", "data"));
        Workload web = shop.app("web").with("dependsOn", List.of("db"));
        shop.deploy(db.apply("1"), web);
        AppReport before = shop.ask("web");
        try (var visitors = new Visitors("http://127.0.0.1:" + port)) {
            visitors.awaitOne("1");

            shop.deploy(db.apply("2"), web);

            assertThat(visitors.haveSeen()).containsExactly("1", "2");
        }
        assertThat(shop.ask("web")).isEqualTo(before);
        assertThat(Api.at(shop.address("web")).get("/").text()).contains("DB_HTTP_ADDRESS=127.0.0.1\\:" + port);
    }

    @Test
    void aPublishedPortBecomesStableAndBackAndOneThatIsTakenFailsItsDeployment(Environment shop) throws IOException {
        int port = Program.freePort();
        Workload published = shop.app("web")
                .with("ports", Map.of("http", Map.of("published", port)))
                .with("update", QUICK);
        for (Workload web : List.of(published, stable(published, port), published)) {
            shop.deploy(web);
            assertThat(Api.at("127.0.0.1:" + port).answers()).isTrue();
        }
        try (var stranger = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(shop.submit(stable(published, stranger.getLocalPort())).failsWith("PORT_IN_USE"))
                    .contains("port " + stranger.getLocalPort(), "another program");
        }
    }

    @Test
    void aNameIsServedWithTheCertificateOfASecretAndWithTheNextOneWithoutARestart(Platform platform, Environment shop)
            throws Exception {
        int https = Program.freePort();
        Path folder = Program.newFolder("certificates");
        try (Worker edge = platform.join(
                "--slipway.node.proxy.http-port=" + Program.freePort(), "--slipway.node.proxy.https-port=" + https)) {
            String name = shop.name() + ".example";
            Path first = certificate(name, folder.resolve("first.pem"));
            shop.api().put(shop.path() + "/secrets/tls", Files.readString(first));
            shop.deploy(shop.app("web")
                    .on(edge)
                    .with("ports", Map.of("http", Map.of("hosts", List.of(name), "certificate", "tls"))));
            assertThat(shop.read().at("/routes/0/urls/0").asString()).isEqualTo("https://" + name + ":" + https);
            assertThat(isTrusted(first, name, https)).isTrue();

            Path second = certificate(name, folder.resolve("second.pem"));
            shop.api().put(shop.path() + "/secrets/tls", Files.readString(second));

            await("the new certificate is served").until(() -> isTrusted(second, name, https));
            assertThat(Tools.succeeds(
                            "grep",
                            "-r",
                            "-q",
                            "-F",
                            "-e",
                            Files.readAllLines(second).get(2),
                            edge.data().toString()))
                    .as("the key is on the node's disk")
                    .isFalse();
            shop.accepted(shop.api().delete(shop.path())).succeeds();
        }
    }

    static Workload stable(Workload workload, int port) {
        return workload.with("ports", Map.of("http", Map.of("stable", port))).with("update", QUICK);
    }

    static Deployment awaitingApproval(Deployment deployment) {
        await("it awaits approval")
                .until(() -> deployment.read().path("awaiting").asString("").equals("APPROVAL"));
        return deployment;
    }

    private static Path certificate(String name, Path file) throws Exception {
        Program.system(
                "sh",
                "-c",
                "openssl req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=test -addext subjectAltName=DNS:$0 >$1 2>/dev/null",
                name,
                file.toString());
        return file;
    }

    private static boolean isTrusted(Path certificate, String name, int port) {
        return Tools.succeeds(
                "curl",
                "-sf",
                "--noproxy",
                "*",
                "--cacert",
                certificate.toString(),
                "--resolve",
                name + ":" + port + ":127.0.0.1",
                "https://" + name + ":" + port);
    }
}
