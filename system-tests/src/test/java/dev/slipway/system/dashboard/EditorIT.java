package dev.slipway.system.dashboard;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.SystemTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Changing an environment in a browser, beside others who do the same. */
@SystemTest
@Order(3)
class EditorIT {

    private static final String PLAN = """
            # The shop.
            workloads:
              # Keeps the orders.
              db:
                command: [sh, -c, "exec sleep 601"]
                node: local
                health: {minUptime: 0s}
                update: {settle: 0s, grace: 0s}

              # Faces the world.
              web:
                artifact: {url: "%s"}
                command: [sh, -c, "exec sleep 602"]
                node: local
                health: {minUptime: 0s}
                update: {settle: 0s, grace: 0s}
                files:
                  app.ini: |
                    name = ${var:NAME}
                    pool = 4
            """;

    private static final String TEXT = "document.querySelector('textarea')?.value";

    @AutoClose
    private static Browser ada;

    @AutoClose
    private static Browser bob;

    private Environment shop;
    private String plan;

    @BeforeAll
    static void startBrowsers() {
        ada = Browser.chromium();
        bob = Browser.chromium();
    }

    @BeforeEach
    void deploy(Environment environment, Hub hub) {
        shop = environment;
        plan = PLAN.formatted(
                hub.serve("notes.txt", shop.name().getBytes(UTF_8)).url());
        shop.accepted(shop.api().post(shop.path() + "/deployments?var=NAME=shop", plan))
                .succeeds();
    }

    @AfterEach
    void thePagesThrewNothing() {
        assertThat(ada.errors()).isEmpty();
        assertThat(bob.errors()).isEmpty();
    }

    @Test
    void twoPeopleWhoChangeDifferentWorkloadsSeeEachOtherAndAreMergedCommentsAndAll() {
        edit(ada, "ada");
        bob.signIn(as("bob"), "/environments/" + shop.name() + "/versions");
        bob.sees(".heading", "ada is editing");
        bob.press("a", "Edit as a new plan");
        bob.finds(TEXT, plan);
        bob.sees(".notice", "Also editing: ada");

        String adas = plan.replace("601", "701").replace("Keeps the orders", "Keeps more orders");
        deploy(ada, adas, "version 2");
        bob.sees(".notice", "has moved on from version 1 to 2");
        bob.paste("textarea", plan.replace("pool = 4", "pool = 8"));
        bob.press("button", "Preview");
        bob.finds(
                "[...document.querySelectorAll('del, ins')].map(line => line.textContent).join()", "pool = 4,pool = 8");
        bob.photograph("editor");
        bob.press("button", "Deploy");
        bob.sees(".summary", "version 3");

        ada.back();
        ada.finds(TEXT, adas.replace("pool = 4", "pool = 8"));
        ada.press(".crumbs a", shop.name());
        await("whoever has only looked has left")
                .until(() -> shop.read().path("openSessions").isEmpty());
    }

    @Test
    void aConflictIsRefusedWithWhoChangedWhatAndResolvedWithoutLosingTheRest() {
        edit(ada, "ada");
        edit(bob, "bob");
        deploy(ada, plan.replace("601", "701"), "version 2");

        bob.paste("textarea", plan.replace("601", "801").replace("602", "802"));
        bob.press("button", "Deploy");
        bob.sees("[role=alert]", "workloads.db", "last by ada in version 2");
        bob.sees(".conflicts", "You have changed db, and so has ada in version 2");
        bob.photograph("conflict");
        bob.press("button", "Keep theirs");
        bob.finds(TEXT, plan.replace("601", "701").replace("602", "802"));
        bob.seesNo("[aria-busy=true], .notice");
        bob.press("button", "Deploy");
        bob.sees(".summary", "version 3");
    }

    @Test
    void theTextOutlastsAReloadBackAndAFailedDeployment() {
        String broken = plan.replace("exec sleep 602", "exit 3").replace("minUptime: 0s", "minUptime: 2s");
        edit(ada, "ada");
        ada.paste("textarea", broken);

        ada.reload();
        ada.finds(TEXT, broken);
        ada.press(".top a", "Nodes");
        ada.back();
        ada.finds(TEXT, broken);
        ada.press("button", "Deploy");
        ada.sees(".heading .badge", "Failed");
        ada.press("a", "Go on editing the plan");
        ada.finds(TEXT, broken);

        ada.press("button", "Discard changes");
        ada.press("dialog button", "Discard changes");
        ada.press("a", "Edit the plan");
        ada.finds(TEXT, plan);
    }

    @Test
    void aPlanThatNamesAnotherEnvironmentIsAskedAbout() {
        edit(ada, "ada");
        ada.paste("textarea", "environment: staging\n" + plan.replace("601", "701"));

        ada.press("button", "Deploy");
        ada.sees("dialog", "it is for staging", "replace the plan of " + shop.name());
        ada.press("dialog button", "Not now");

        assertThat(shop.api().read("/v1/deployments?environment=" + shop.name()).path("items"))
                .hasSize(1);
    }

    @Test
    void keysAreCompletedAndFaultsAreShownWhileTyping() {
        edit(ada, "ada");
        ada.paste("textarea[aria-autocomplete=list]", plan);

        ada.keys("    stopT");
        ada.sees("[role=listbox]", "stopTimeout", "From SIGTERM to SIGKILL");
        assertThat(ada.barriers()).isEmpty();
        ada.photograph("completion");
        ada.keys(Keys.ENTER, "soon");

        ada.finds(TEXT, plan + "    stopTimeout: soon");
        ada.sees(".faults", "Line 21", "expected a duration");
    }

    @Test
    void aRollbackBehindAnotherDeploymentWarnsAndDoesNotRemoveWhatThatAdds(Hub hub) {
        String second = plan.replace("601", "701");
        shop.accepted(shop.api().post(shop.path() + "/deployments?var=NAME=shop", second))
                .succeeds();
        HubFile file = hub.serve("more.txt", new byte[1 << 20]).silentAfter(1024);
        String added = "  cache:\n    artifact: {url: \"%s\"}\n    command: [sleep, \"603\"]\n    node: local\n";
        Deployment adding = shop.accepted(
                shop.api().post(shop.path() + "/deployments?var=NAME=shop", second + added.formatted(file.url())));
        file.awaitServed(1024);

        ada.signIn(as("ada"), "/environments/" + shop.name() + "/versions/1");
        ada.press(".toolbar > button", "Roll back");
        ada.sees("dialog", adding.id() + " is under way");
        ada.press("dialog button", "Roll back");
        ada.sees(".heading .badge", "Queued");
        file.resume();

        ada.sees(".heading .badge", "Rejected");
        ada.sees("[role=alert]", "at version 2", "it is at version 3");
        assertThat(shop.instances("cache")).hasSize(1);
    }

    @Test
    void aTextIsNotShownToSomeoneWhoMayNotSeeAllTheEnvironmentsThatItOverrides() {
        String shared = plan + "overrides: {production: {workloads: {db: {env: {PASSWORD: hunter2}}}}}\n";
        shop.accepted(shop.api().post(shop.path() + "/deployments?var=NAME=shop", shared))
                .succeeds();
        String text = shop.path() + "/versions/1/text";

        assertThat(shop.api().read(text).path("text").asString()).isEqualTo(shared);
        assertThat(as("ada").read(text).path("text").asString())
                .contains("sleep 601")
                .doesNotContain("hunter2");
    }

    private void edit(Browser browser, String user) {
        browser.signIn(as(user), "/environments/" + shop.name());
        browser.press("a", "Edit the plan");
        browser.finds(TEXT, plan);
    }

    private static void deploy(Browser browser, String text, String outcome) {
        browser.paste("textarea", text);
        browser.press("button", "Deploy");
        browser.sees(".summary", outcome);
    }

    private Api as(String user) {
        var grant = Map.of("subject", user, "role", "deploy", "environments", List.of(shop.name()));
        return shop.api()
                .withToken(shop.api()
                        .post("/v1/tokens", grant)
                        .json()
                        .path("token")
                        .asString());
    }
}
