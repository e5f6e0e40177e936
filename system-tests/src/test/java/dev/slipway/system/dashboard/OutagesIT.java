package dev.slipway.system.dashboard;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.faults.rig.Member;
import dev.slipway.system.faults.rig.Rig;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Proxy;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import tools.jackson.databind.JsonNode;

/** What a page says while something is away, and signing in through a real OIDC issuer. */
@SystemTest
@Order(2)
class OutagesIT {

    private static final String SECRET = "a secret: with+signs";

    @AutoClose
    private static Browser browser;

    @BeforeAll
    static void startBrowser() {
        browser = Browser.chromium();
    }

    @Test
    void aPageTellsTheTruthWhileUpHangsAndRestarts(Hub hub) throws Exception {
        try (Platform platform = Platform.start("outages")) {
            Environment shop = platform.environment("shop", hub);
            HubFile file = hub.serve(Builds.zip("1", 1 << 20)).silentAfter(1024);
            Path more = Program.newFolder("signals").resolve("more");
            Deployment deployment = shop.submit(
                    shop.app("web", file),
                    Workload.script(
                            "talk",
                            "echo before; until [ -e " + more + " ]; do sleep 0.2; done; echo after; sleep 600"));
            browser.signIn(shop.api(), "/deployments/" + deployment.id());
            browser.sees(".steps .current", "Downloading");

            String pid = Long.toString(platform.run().pid());
            Program.system("kill", "-STOP", pid);
            try {
                browser.sees(".notice", "The gateway does not answer");
            } finally {
                Program.system("kill", "-CONT", pid);
            }
            file.resume();
            browser.sees(".heading .badge", "Succeeded");
            browser.seesNo(".notice");

            browser.reload();
            browser.sees("[role=log]", "before");
            platform.stop();
            browser.sees("[aria-label=Logs] .badge", "Disconnected");
            Files.createFile(more);
            platform.start();
            browser.sees("[role=log]", "after");
            browser.sees("[aria-label=Logs] .badge", "Following");
        }
    }

    @Test
    void aSignInLinkThatIsOpenedWhileTheGatewayIsAwayWorksOnceItIsBack(Platform platform) {
        try (Proxy nginx = Proxy.nginx(platform, "65m")) {
            String code =
                    platform.api().post("/v1/sign-in/codes").json().path("code").asString();
            browser.open(nginx.url() + "/nodes");
            browser.sees("h1", "Sign in");

            nginx.stop();
            browser.evaluate("location.hash = 'code=" + code + "'");
            browser.sees(".notice", "Trying again");
            nginx.start();

            browser.sees("h1", "Nodes");
        }
    }

    @Test
    void aGatewayFailsOverBehindNginxLateReportsKeepTheirDurationsAndKafkasAbsenceIsShown(Hub hub) throws IOException {
        try (Rig rig = Rig.prepare(1, 2)) {
            List<Member> members = Stream.of(
                            rig.brokers().members(),
                            List.of(
                                    rig.registry(),
                                    rig.orchestrators().get(0),
                                    rig.machines().get(0).worker()),
                            rig.gateways())
                    .flatMap(List::stream)
                    .toList();
            members.forEach(Member::start);
            members.forEach(Member::awaitUp);
            var shop = new Environment(new Api(rig.gatewayUrls().get(1)).withToken(Rig.TOKEN), "shop", hub);
            await("the node is known")
                    .until(() -> !shop.api().read("/v1/nodes").path("items").isEmpty());
            Path more = Program.newFolder("signals").resolve("more");
            HubFile file = hub.serve("notes.txt", new byte[1 << 20]).silentAfter(1024);
            Deployment deployment = shop.submit(Workload.script(
                            "talk", "echo before; until [ -e " + more + " ]; do sleep 0.2; done; echo after; sleep 600")
                    .with("artifact", file.artifact())
                    .anywhere());
            try (Proxy nginx = Proxy.nginxBeforeGateways(
                    rig.gatewayUrls().get(0), rig.gatewayUrls().get(1))) {
                browser.signIn(shop.api(), nginx.url(), "/deployments/" + deployment.id());
                browser.sees(".steps .current", "Downloading");

                Instant heardFrom = finishTheDownloadUnheard(rig.orchestrators().get(0), file);
                browser.sees(".steps .done", "Downloading");
                JsonNode events = shop.api().read(deployment.path() + "/events").path("items");
                JsonNode began = events.valueStream()
                        .filter(event -> event.path("stage").asString("").equals("DOWNLOADING"))
                        .findFirst()
                        .orElseThrow();
                double shown = Double.parseDouble(browser.evaluate(
                                "[...document.querySelectorAll('.steps li')]"
                                        + ".find(step => step.textContent.includes('Downloading')).querySelector('small').textContent")
                        .toString()
                        .replaceFirst(" ms", "e-3")
                        .replaceFirst(" s", ""));
                assertThat(Instant.parse(began.path("nodeTime").asString()).plusMillis(Math.round(shown * 1000)))
                        .as("the download ends before the orchestrator hears of it")
                        .isBefore(heardFrom.minusSeconds(1));

                browser.sees("[role=log]", "before");
                rig.gateways().get(0).kill();
                Files.createFile(more);
                browser.finds(
                        "[...document.querySelectorAll('[role=log] .output span')].map(line => line.textContent)",
                        List.of("before", "after"));
                browser.sees(".heading .badge", "Succeeded");

                rig.brokers().members().forEach(Member::pause);
                browser.sees(".notice", "Kafka is away");
                rig.brokers().members().forEach(Member::resume);
                browser.seesNo(".notice");
            }
        }
    }

    /** Returns when the orchestrator came back. */
    private static Instant finishTheDownloadUnheard(Member orchestrator, HubFile file) {
        orchestrator.pause();
        try {
            file.resume();
            file.awaitServed(file.size());
            Instant back = Instant.now().plusSeconds(8);
            await("the reports are late").until(() -> Instant.now().isAfter(back));
            return back;
        } finally {
            orchestrator.resume();
        }
    }

    @Test
    void aButtonSignsInThroughOidcAndASignInThatEndsIsRenewedUnasked() throws IOException {
        Path checks = Path.of(System.getProperty("slipway.checkout"), "gateway-service");
        Tools.require(
                Files.exists(checks.resolve("node_modules/oidc-provider")),
                "The issuer needs `npm ci` in gateway-service");
        Path node = Tools.find("node");
        int port = Program.freePort();
        String jwt = "--spring.security.oauth2.resourceserver.jwt.";
        try (Platform platform = Platform.start(
                "oidc",
                jwt + "issuer-uri=http://127.0.0.1:" + port,
                jwt + "audiences=slipway",
                "--slipway.gateway.sign-in.oidc.client-id=slipway",
                "--slipway.gateway.sign-in.oidc.client-secret=" + SECRET,
                "--slipway.gateway.sign-in.lifetime=15s")) {
            String origin = platform.api().url();
            browser.open(origin + "/deployments?state=FAILED");
            browser.press("button", "Sign in with single sign-on");
            browser.sees(".notice", "The identity provider does not answer");

            Run issuer = Run.of(
                    new ProcessBuilder(
                                    node.toString(),
                                    checks.resolve("src/test/issuer/issuer.js").toString(),
                                    "" + port,
                                    origin + "/sign-in/oidc/callback",
                                    SECRET)
                            .redirectErrorStream(true),
                    Program.newFolder("issuer").resolve("output"));
            try {
                issuer.awaitOutput("listening");
                logIn(browser, "ada");
                browser.sees(".account", "ada");
                assertThat(browser.url()).isEqualTo(origin + "/deployments?state=FAILED");

                String first = "'" + browser.evaluate("localStorage['slipway.sign-in']") + "'";
                browser.finds("![undefined, " + first + "].includes(localStorage['slipway.sign-in'])", true);
                browser.sees(".account", "ada");

                try (Browser other = Browser.chromium()) {
                    other.open(origin + "/sign-in/oidc/callback?code=stolen&state=guessed");
                    other.sees(".notice", "begun in another browser");
                    logIn(other, "stranger");
                    other.sees(".notice", "have no role");
                }
            } finally {
                issuer.kill();
            }
        }
    }

    private static void logIn(Browser user, String name) {
        user.press("button", "Sign in with single sign-on");
        user.type("[name=login]", name);
        user.type("[name=password]", "any", Keys.ENTER);
        user.press("button", "Continue");
    }
}
