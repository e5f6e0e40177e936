package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Visitors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One plan for two environments, as a team would use it from the command line and the dashboard. */
@SystemTest
class PromotionIT {
    @Test
    void onePlanServesStagingAndProductionAndABuildIsPromotedPastALock(
            Platform platform, Environment staging, Environment production) throws IOException {
        Path folder = Program.newFolder("promotion");
        int port = Program.freePort();
        Path plan = Files.writeString(folder.resolve("shop.yaml"), """
                workloads:
                  web:
                    artifact: {path: "shop-${var:BUILD}.jar"}
                    node: local
                    env: {MODE: live, TITLE: "${var:TITLE}", HOME_PAGE: "${TITLE}"}
                    ports: {http: {stable: %d}}
                    health: {http: /}
                    update: {settle: 0s, grace: 0s}
                overrides:
                  %s:
                    workloads: {web: {env: {MODE: test}, ports: {http: {stable: null}}}}
                """.formatted(port, staging.name()));
        for (String build : List.of("1", "2")) {
            Files.write(folder.resolve("shop-" + build + ".jar"), Builds.jar(build));
        }
        Path variables =
                Files.writeString(folder.resolve("vars.env"), "\uFEFFTITLE=\"Tea, cake & more\"\r\nBUILD=1\r\n");

        assertThat(platform.cli("deploy", plan, "-e", production.name(), "--var", "TITLE=x")
                        .output())
                .contains("shop.yaml:3", "the variable BUILD is not set", "1 fault");
        assertThat(platform.cli("deploy", plan, "-e", production.name(), "--var-file", variables, "--dry-run")
                        .succeeded()
                        .output())
                .contains("web gets ${TITLE} in HOME_PAGE as that very text");
        platform.cli("deploy", plan, "-e", production.name(), "--var-file", variables)
                .succeeded();
        platform.cli("deploy", plan, "-e", staging.name(), "--var-file", variables, "--var", "BUILD=2")
                .succeeded();
        assertThat(platform.cli("deploy", plan, "-e", "third", "--var-file", variables, "--dry-run")
                        .output())
                .contains("port " + port + " belongs to the environment " + production.name());

        platform.cli("lock", production.name(), "-m", "stocktaking").succeeded();
        assertThat(platform.cli("promote", staging.name(), production.name()).refusal())
                .contains("locked by admin", "stocktaking");
        platform.cli("unlock", production.name()).succeeded();
        assertThat(platform.cli("promote", staging.name(), production.name(), "--prepare")
                        .succeeded()
                        .output())
                .contains("Awaiting approval", "slipway approve");
        assertThat(production.ask("web").release()).isEqualTo("1");
        platform.cli("approve", production.name()).succeeded();

        assertThat(Api.at("127.0.0.1:" + port).get("/").text())
                .contains("release=2", "env.MODE=live", "env.TITLE=Tea, cake & more");
        assertThat(production.pinned(2, "web")).isEqualTo(staging.pinned(1, "web"));
        assertThat(platform.cli("history", staging.name()).output()).contains("to " + production.name() + " 2");
        assertThat(platform.cli("history", production.name()).output()).contains("from " + staging.name() + " 1");
    }

    @Test
    void theDashboardPromotesShowsTheCanarysFiguresApprovesAndLocks(Environment staging, Environment production) {
        int port = Program.freePort();
        staging.deploy(staging.app("web", "new"));
        production.deploy(ReleasesIT.stable(production.app("web", "old"), port)
                .with(
                        "update",
                        Map.of("settle", "0s", "grace", "0s", "canary", Map.of("traffic", "25%", "approve", true))));
        try (var browser = Browser.chromium();
                var visitors = new Visitors("http://127.0.0.1:" + port)) {
            browser.signIn(staging.api(), "/environments/" + staging.name() + "/versions");
            browser.press("main button", "Promote");
            browser.press("dialog option", production.name());
            browser.sees("dialog", "artifact.sha256", "a canary with 25% of the traffic");
            browser.press("dialog button", "Promote");

            browser.sees("main", "Awaiting approval", "version 1 of " + staging.name());
            visitors.awaitOne("new");
            browser.sees(".figures", "New", "Old", "0.0%", " ms");
            assertThat(production
                            .api()
                            .read(production.path() + "/endpoints/traefik")
                            .findValues("weight"))
                    .extracting(JsonNode::asInt)
                    .containsExactlyInAnyOrder(1, 3);
            browser.open(production.api().url() + "/environments/" + production.name());
            browser.press("main a", "Review it");
            browser.press("main button", "Approve");
            browser.press("dialog button", "Approve");
            browser.sees("main", "Succeeded");

            browser.open(production.api().url() + "/environments/" + production.name());
            browser.sees("[aria-label=Addresses]", "127.0.0.1:" + port, "Served");
            browser.press("main button", "Lock");
            browser.type("dialog input", "<b>freeze</b>");
            browser.press("dialog button", "Lock");
            browser.sees("main", "by admin: <b>freeze</b>");
            browser.press("main button", "Unlock");
            browser.press("dialog button", "Unlock");
            await("it is unlocked").until(() -> production.read().path("lock").isNull());
            assertThat(browser.errors()).isEmpty();
        }
    }
}
