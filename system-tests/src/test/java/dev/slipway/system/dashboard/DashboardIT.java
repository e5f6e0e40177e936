package dev.slipway.system.dashboard;

import static dev.slipway.system.harness.Builds.KIB;
import static dev.slipway.system.harness.Builds.MIB;
import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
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
import dev.slipway.system.harness.SampleApp;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@SystemTest
@Order(3)
class DashboardIT {

    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

    @AutoClose
    private static Browser browser;

    @BeforeAll
    static void startBrowser() {
        browser = Browser.chromium();
    }

    @AfterEach
    void thePageThrewNothingAndKeptToItsPolicy() {
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void aThrottledDeploymentsBarAdvancesToRunning(Environment shop, Hub hub) {
        HubFile file = slowFile(hub).silentAfter(MIB);
        Deployment deployment = shop.submit(shop.app("web", file));
        browser.signIn(shop.api(), page(deployment));

        int early = browser.seesBarBeyond(".transfer .bar", 0);
        assertThat(early).isLessThan(50);
        browser.sees(".steps .current", "Downloading");
        // At this rate the rest takes minutes.
        file.throttledTo(16 * KIB).resume();
        browser.sees(".transfer", " of 4.0 MiB", "/s", " left");
        assertThat(browser.seesBarBeyond(".transfer .bar", early)).isLessThan(100);
        file.throttledTo(MIB);

        browser.sees(".heading .badge", "Succeeded");
        browser.sees(".steps .done", "Downloading", "Unpacking", "Running");
        browser.sees(".summary", "100%", "version 1");
        browser.sees(".legend", "Downloading");
        browser.sees("[role=log]", SampleApp.GREETING);

        browser.press(".top a", "Nodes");
        browser.sees("[aria-label='Node local']", "Online", "CPU reserved", "web/0", shop.name(), shop.address("web"));
    }

    @Test
    void aFailuresCauseComesFirstAndMarkupStaysText(Environment shop) {
        var plan = Workload.plan(Workload.script("web", "echo '" + MARKUP + "'; exit 17"));
        Deployment deployment =
                shop.accepted(shop.api().post(shop.path() + "/deployments?message=%3Ci%3Ewhy%3C/i%3E", plan));
        browser.signIn(shop.api(), page(deployment));

        browser.sees(".heading + [role=alert]", "Exited: web/0 on local", "17");
        browser.sees(".heading", "Failed", "<i>why</i>");
        browser.sees("[role=log] .output span", MARKUP);
        browser.seesNo("main img, .output span *, .heading i");
    }

    @Test
    void aDeploymentIsCancelled(Environment shop, Hub hub) {
        Deployment deployment = shop.submit(shop.app("web", slowFile(hub).silentAfter(MIB)));
        browser.signIn(shop.api(), page(deployment));
        browser.sees(".steps .current", "Downloading");

        browser.press(".heading button", "Cancel deployment");
        browser.press("dialog button", "Cancel deployment");

        browser.sees(".heading .badge", "Cancelled");
        browser.sees(".steps .halted", "Downloading");
        assertThat(deployment.state()).isEqualTo("CANCELLED");
    }

    @Test
    void aMissingVolumeIsShownAndAbandonedAndAPurgeNamesIt(Environment shop) throws IOException {
        shop.deploy(shop.app("db").with("volumes", Map.of("data", "data")));
        AppReport db = shop.ask("db");
        Files.delete(Path.of(db.env().get("VOLUME_DATA")));
        ProcessHandle.of(db.pid()).ifPresent(ProcessHandle::destroyForcibly);
        browser.signIn(shop.api(), "/environments/" + shop.name());
        browser.sees("[aria-label=Instances]", "Volume missing");
        browser.sees("[aria-label=Volumes]", "db/0/data", "Missing");

        browser.press("[aria-label=Volumes] .detail > button", "Abandon");
        browser.press("dialog button", "Abandon");

        browser.sees("[aria-label=Volumes]", "In use", "0 B");
        browser.sees("[aria-label=Instances]", "Running");
        browser.signIn(shop.api(), page(shop.accepted(shop.api().delete(shop.path() + "?purge=true"))));
        browser.sees("[aria-label=Purged]", "db/0/data", "on local");
    }

    @Test
    void aVersionIsComparedAndRolledBackTo(Environment shop) {
        Workload web = shop.app("web").with("update", Map.of("grace", "0s"));
        shop.deploy(web.with("env", Map.of("MODE", "calm")));
        shop.deploy(web.with("env", Map.of("MODE", "wild")));
        browser.signIn(shop.api(), "/environments/" + shop.name() + "/versions");
        browser.sees(".difference", "env.MODE");
        browser.sees("del", "calm");
        browser.sees("ins", "wild");

        browser.press("a", "Version 1");
        browser.press(".toolbar > button", "Roll back");
        browser.sees("dialog ins", "calm");
        browser.press("dialog button", "Roll back");

        browser.sees(".summary", "version 3");
        assertThat(shop.ask("web").env()).containsEntry("MODE", "calm");
    }

    @Test
    void aRollbackRunsItsJobsOnRequestAndItsHoldIsLifted(Environment shop) {
        Workload web = shop.app("web").withArtifact("follow", shop.name());
        shop.deploy(web, Workload.script("migrate", "echo first").with("lifecycle", "job"));
        shop.deploy(web, Workload.script("migrate", "echo second").with("lifecycle", "job"));
        browser.signIn(shop.api(), "/environments/" + shop.name() + "/versions/1");

        browser.press(".toolbar > button", "Roll back");
        browser.sees("dialog", "Jobs that are not run again: migrate");
        browser.press("dialog label", "Run the jobs of version 1 again");
        browser.finds("document.querySelector('dialog').innerText.includes('not run again')", false);
        browser.press("dialog button", "Roll back");
        browser.sees(".summary", "version 3");
        new Deployment(shop.api(), shop.read().path("lastDeploymentId").asString()).awaitLog("first");

        browser.press(".crumbs a", shop.name());
        browser.press("[aria-label='Announcements held'] button", "Resume");
        browser.press("dialog button", "Resume");
        await("the hold is lifted").until(() -> shop.read().path("holds").isEmpty());
    }

    @Test
    void aPastedPlanIsMendedPreviewedAndDeployed(Environment shop) {
        String plan =
                "environment: %s\nworkloads:\n  once:\n    %s: [/bin/true]\n    lifecycle: job\n    node: local\n";
        browser.signIn(shop.api(), "/deploy");

        browser.type("textarea", plan.formatted(shop.name(), "comand"));
        browser.press("button", "Preview");
        browser.sees(".faults", "Line 4", "did you mean 'command'");
        browser.sees(".fault[data-line='4']", "comand");

        browser.type("textarea", plan.formatted(shop.name(), "command"));
        browser.press("button", "Preview");
        browser.sees(".difference", "once", "Added");
        shop.api().get(shop.path()).expect(404);

        browser.press("button", "Deploy");
        browser.sees(".heading", "Deploy " + shop.name(), "Succeeded");
    }

    @Test
    void aNodeIsInvitedAndRevokedAndASecretIsSetRolledOutAndRemoved(Platform platform, Environment shop) {
        String id = "edge-of-" + shop.name();
        String card = "[aria-label='Node " + id + "']";
        String invites = "[aria-label='Open invites']";
        String spare = "[aria-label='Invite for spare']";
        platform.invite(Map.of("id", "spare", "labels", Map.of("note", MARKUP)));
        browser.signIn(shop.api(), "/nodes");
        browser.press(".heading button", "Invite a node");
        browser.type("[name=node]", id);
        browser.type("[name=labels]", "region=eu");
        browser.press("label.check", "Allow processes, which run with the rights of the node's worker");
        browser.press("dialog button", "Invite");
        browser.sees("dialog", "slipway node --join", "is not shown again", "--expose");
        browser.sees(invites, id, "region=eu", "may run processes", MARKUP);
        String[] line = browser.evaluate("document.querySelector('dialog pre').textContent")
                .toString()
                .split(" ");
        browser.press("dialog button", "Done");
        browser.seesNo("dialog");

        Path data = Program.newFolder(id);
        Run edge = Run.of(
                Program.command(
                        Map.of(),
                        List.of("node", "--join", line[3], "--invite", line[5], "--data", data.resolve("data"))),
                data.resolve("output"));
        try {
            edge.awaitOutput("is online");
            browser.sees(card, "Online", "Linked", "region=eu");
            browser.sees(
                    card + " header",
                    shop.api().read("/v1/nodes/" + id).required("address").asString());
            browser.press(card + " button", "Revoke");
            browser.press("dialog button", "Revoke");
            browser.sees(card, "Revoked", "needs a new invite");
        } finally {
            edge.kill();
        }
        browser.press(spare + " button", "Revoke");
        browser.press("dialog button", "Revoke");
        browser.seesNo(spare);

        String secrets = "[aria-label=Secrets]";
        shop.api().put(shop.path() + "/secrets/db", "first").expect(201);
        shop.deploy(shop.app("web").with("secrets", Map.of("PASSWORD", "db")).with("update", Map.of("grace", "0s")));
        browser.signIn(shop.api(), "/environments/" + shop.name());
        browser.sees(secrets, "db", "Version 1", "Used by web");
        browser.type("[name=secret]", "db");
        browser.type("[name=value]", "two\nlines");
        browser.press("button", "Set secret");
        browser.sees(secrets, "Version 2", "web has an old value");
        assertThat(browser.evaluate("document.querySelector('[name=value]').value"))
                .isEqualTo("");

        browser.press(secrets + " button", "Restart web");
        browser.press("dialog button", "Restart web");
        browser.sees("[aria-label=Deployments]", "A secret has changed");
        new Deployment(shop.api(), shop.read().path("lastDeploymentId").asString()).succeeds();
        browser.seesNo(secrets + " .badge");
        assertThat(shop.ask("web").env()).containsEntry("PASSWORD", "two\nlines");

        browser.press(secrets + " button", "Remove");
        browser.sees("dialog", "still named by web");
        browser.press("dialog button", "Remove");
        browser.seesNo(secrets + " li");
    }

    @Test
    void aReaderSeesSeparateBadgesAndNoControls(Environment shop) {
        Workload web = shop.app("web");
        shop.deploy(web);
        String sessions = shop.path() + "/sessions";
        String session = shop.api().post(sessions).expect(201).json().path("id").asString();
        shop.api()
                .put(
                        sessions + "/" + session + "/workloads/web",
                        web.with("replicas", 2).fields())
                .expect(200);
        var grant = Map.of("subject", "guest", "role", "read", "environments", List.of(shop.name()));
        Api reader = shop.api()
                .withToken(shop.api()
                        .post("/v1/tokens", grant)
                        .json()
                        .path("token")
                        .asString());

        browser.signIn(reader, "/");

        browser.sees(".environment-row .badge", "Deployed\nHealthy\nUndeployed changes\nadmin is editing");
        browser.seesNo("a[href='/deploy']");
        browser.press("a", "Deploy " + shop.name());
        browser.sees("[aria-label=Logs]", "need a token with the role deploy");
        browser.open(reader.url() + "/environments/" + shop.name());
        browser.sees("[aria-label=Instances]", "web/0");
        browser.seesNo("[aria-label=Secrets]");
        browser.open(reader.url() + "/nodes");
        browser.sees("[aria-label='Node local']", "Online");
        browser.seesNo(".heading button");
        browser.open(reader.url() + "/deployments/none");
        browser.sees("[role=alert]", "Not found");
    }

    @Test
    void aPrintedLinkSignsInOnceAndLeavesNoTokenBehind(Platform platform) {
        String token = platform.connection().path("token").asString();
        String origin = platform.api().url();
        platform.run().awaitOutput(origin + "/#code=");
        assertThat(platform.run().output()).doesNotContain(token);
        String link = platform.cli("dashboard", "--json")
                .succeeded()
                .json()
                .path("url")
                .asString();

        browser.open(link);
        browser.sees(".account", "admin");
        assertThat(browser.url()).isEqualTo(origin + "/");
        browser.press("button", "Sign out");
        browser.sees("h1", "Sign in");
        browser.open(link);
        browser.sees(".notice", "has been used");

        browser.open(origin + "/nodes");
        browser.type("[name=token]", token, Keys.ENTER);
        browser.sees("h1", "Nodes");
        assertThat(browser.evaluate("JSON.stringify(localStorage)"))
                .asString()
                .contains("sign-in")
                .doesNotContain(token);
    }

    @Test
    void aLostConnectionIsAdmittedAndNothingIsMissed(Platform platform, Environment shop, Hub hub) {
        try (Proxy nginx = Proxy.nginx(platform, "65m")) {
            HubFile file = hub.serve(Builds.zip("1", MIB)).silentAfter(KIB);
            Deployment deployment = shop.submit(shop.app("web", file));
            browser.signIn(shop.api(), nginx.url(), page(deployment));
            browser.sees(".steps .current", "Downloading");

            nginx.stop();
            browser.sees(".notice", "Disconnected");
            file.resume();
            deployment.succeeds();
            nginx.start();

            browser.sees(".heading .badge", "Succeeded");
            browser.seesNo(".notice");
            browser.sees("[role=log]", SampleApp.GREETING);
            int events =
                    shop.api().read(deployment.path() + "/events").path("items").size();
            assertThat(browser.evaluate("document.querySelector('summary span').textContent"))
                    .isEqualTo("" + events);
        }
    }

    private static HubFile slowFile(Hub hub) {
        return hub.serve(Builds.zip("1", 4 * MIB)).withoutRanges().throttledTo(512 * KIB);
    }

    private static String page(Deployment deployment) {
        return "/deployments/" + deployment.id();
    }
}
