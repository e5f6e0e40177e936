package dev.slipway.system.dashboard;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Proxy;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Year;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Logs, lists, and the buttons of every day. */
@SystemTest
@Order(3)
class DailyWorkIT {

    private static final String LINES =
            "[...document.querySelectorAll('[role=log] .output span')].map(line => line.textContent)";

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
    void aBusyLogMissesNoLineAfterACutAndIsSearchedPagedAndDownloaded(Platform platform, Environment shop)
            throws IOException {
        Path folder = Program.newFolder("signals");
        String script = "printf '\\033[2K\\033[1Gline 0\\n'; " + waitFor(folder, "flood") + "seq -f 'line %g' 1500; "
                + waitFor(folder, "more") + "echo line 1501; exec sleep 600";
        Deployment deployment = shop.deploy(Workload.script("web", script));
        try (Proxy nginx = Proxy.nginx(platform, "65m")) {
            browser.signIn(shop.api(), nginx.url(), "/environments/" + shop.name() + "/logs");
            browser.finds(LINES, List.of("line 0"));
            browser.sees(".day", Year.now().toString());

            nginx.stop();
            browser.sees("[aria-label=Logs] .badge", "Disconnected");
            Files.createFile(folder.resolve("flood"));
            deployment.awaitLog("line 1500");
            nginx.start();
            browser.finds(LINES + ".at(-1)", "line 1500");
            browser.press("button", "Show older lines");
            browser.finds(
                    LINES,
                    IntStream.rangeClosed(0, 1500).mapToObj(n -> "line " + n).toList());

            browser.sees("[aria-label=Logs] .badge", "Paused");
            Object place = browser.evaluate("document.querySelector('[role=log]').scrollTop");
            assertThat(((Number) place).intValue())
                    .as("the line that was first has stayed in view")
                    .isPositive();
            Files.createFile(folder.resolve("more"));
            deployment.awaitLog("line 1501");
            browser.finds("document.querySelector('[role=log]').scrollTop", place);
            browser.press("button", "Go to the newest");
            browser.finds(LINES + ".at(-1)", "line 1501");

            browser.type("[name=search]", "LINE 150", Keys.ENTER);
            browser.reload();
            browser.finds(LINES, List.of("line 150", "line 1500", "line 1501"));
            browser.press("button", "Download");
            assertThat(Files.readAllLines(browser.awaitDownload(shop.name() + ".log")))
                    .hasSize(3);
        }
    }

    @Test
    void aJobThatIsAtWorkIsRunningAlsoOnceItHasFailedAndItsLogEnds(Environment shop) throws IOException {
        Path folder = Program.newFolder("signals");
        Deployment deployment = shop.submit(
                Workload.script("migrate", waitFor(folder, "fail") + "exit 3").with("lifecycle", "job"));
        browser.signIn(shop.api(), "/environments/" + shop.name());
        browser.sees("[aria-label=Instances] .badge", "Running");
        browser.open(shop.api().url() + "/deployments/" + deployment.id());
        browser.sees(".steps .current", "Running");

        Files.createFile(folder.resolve("fail"));

        browser.sees(".steps .failed", "Running");
        browser.sees(".notice", "Nothing is serving in " + shop.name());
        browser.sees("[aria-label=Logs] .badge", "Ended");
    }

    @Test
    void aCrashLoopIsAProblemAndProblemsComeFirstAndBackKeepsThePlace(Environment shop) throws IOException {
        Path folder = Program.newFolder("signals");
        shop.deploy(Workload.script("web", waitFor(folder, "crash") + "exit 3"));
        String prefix = "a-" + shop.name() + "-";
        IntStream.range(0, 20)
                .forEach(n -> shop.api().put("/v1/environments/" + prefix + n).expect(201));
        var grant = Map.of("subject", "guest", "role", "read", "environments", List.of(shop.name(), prefix + "*"));
        browser.signIn(
                shop.api()
                        .withToken(shop.api()
                                .post("/v1/tokens", grant)
                                .json()
                                .path("token")
                                .asString()),
                "/");
        browser.sees("[aria-label='Filter by state']", "All: 21", "With problems: 0");

        Files.createFile(folder.resolve("crash"));
        browser.finds("document.querySelector('.environment-row a').textContent", shop.name());
        browser.press(".environment-row a", prefix + 9);
        browser.sees("h1", prefix + 9);
        browser.back();
        browser.finds("scrollY > 500", true);

        browser.evaluate("scrollTo(0, 0)");
        browser.press("button", "With problems: 1");
        browser.finds("document.querySelectorAll('.environment-row').length", 1L);
        assertThat(browser.url()).endsWith("?state=problem");
        browser.press(".environment-row a", shop.name());
        browser.sees("[aria-label=Instances] .badge.bad", "Crash loop");
    }

    @Test
    void anEnvironmentAppearsAndItsReplacedDeploymentSaysSoAndHasNoDeadLink(Environment shop) {
        browser.signIn(shop.api(), "/environments/" + shop.name());
        browser.sees("[role=alert]", "Not found");
        Workload web = shop.app("web").with("update", Map.of("grace", "0s"));
        Deployment first = shop.deploy(web);
        browser.sees("[aria-label=Instances]", "Running");

        browser.open(shop.api().url() + "/deployments/" + first.id());
        browser.sees(".stepped-row a", shop.address("web"));
        shop.deploy(web.with("env", Map.of("MODE", "new")));

        browser.sees(".notice", "replaced by version 2");
        browser.sees(".stepped-row", "since replaced");
        browser.seesNo(".stepped-row a");
    }

    @Test
    void aVolumeIsChangedInATerminalExportedAndImportedAndGoesWithItsEnvironment(Environment shop) throws IOException {
        shop.deploy(shop.app("db").with("volumes", Map.of("data", "data")).with("update", Map.of("grace", "0s")));
        Path note = Path.of(shop.ask("db").env().get("VOLUME_DATA"), "note");
        String home = shop.api().url() + "/environments/" + shop.name();
        browser.signIn(shop.api(), "/environments/" + shop.name());
        browser.sees("[aria-label=Instances]", "Terminal");
        browser.open(browser.evaluate("document.querySelector('[aria-label=\"Terminal in db/0\"]').href")
                .toString());
        browser.press("button", "Open a shell");
        browser.sees("[role=status]", "Type exit");
        browser.keys("echo caf$((6 * 7)) | tee data/note; test -t 0 && echo $(stty size | wc -w) sides", Keys.ENTER);
        browser.sees(".xterm-rows", "caf42", "2 sides");
        browser.photograph("terminal");
        browser.keys("exit 5", Keys.ENTER);
        browser.sees("[role=status]", "exited with 5");

        browser.open(home);
        confirm("[aria-label=Volumes] .detail > button", "Export");
        browser.press("button", "Download the archive");
        Path archive = browser.awaitDownload(shop.name() + "-db-0-data.tar.gz");
        browser.sees(".heading .badge", "Succeeded");
        Files.delete(note);
        browser.open(home);
        browser.press("[aria-label=Volumes] .detail > button", "Import");
        browser.chooseFile("[name=archive]", archive);
        browser.press("dialog button", "Import");
        browser.sees(".heading .badge", "Succeeded");
        assertThat(note).hasContent("caf42");

        long before = shop.ask("db").pid();
        browser.open(home);
        confirm("[aria-label=Instances] header button", "Restart");
        browser.sees(".heading .badge", "Succeeded");
        assertThat(shop.ask("db").pid()).isNotEqualTo(before);

        browser.open(home);
        browser.press(".heading button", "Delete");
        browser.sees("dialog", "Kept until a purge: db/0/data");
        browser.press("dialog label", "Delete its volumes, disks and stacks too");
        browser.sees("dialog", "Deleted for good: db/0/data");
        browser.press("dialog button", "Delete");
        browser.sees("dialog", "Type " + shop.name());
        browser.photograph("delete");
        browser.type("[name=confirmation]", shop.name());
        browser.press("dialog button", "Delete");
        browser.sees(".summary", "is deleted");
        assertThat(note).doesNotExist();
    }

    @Test
    void aTokenIsMadeShownOnceAndRevoked(Environment shop) {
        String subject = "ci-of-" + shop.name();
        browser.signIn(shop.api(), "/tokens");
        browser.type("[name=subject]", subject);
        browser.type("[name=environments]", shop.name() + ", blog-*", Keys.ENTER);
        browser.sees(".notice", "not shown again");
        Api ci = shop.api()
                .withToken(browser.evaluate("document.querySelector('.copyable pre').textContent")
                        .toString());
        assertThat(ci.read("/v1/whoami").path("environments")).hasSize(2);

        browser.sees("[aria-label=Tokens] li", subject);
        browser.evaluate("[...document.querySelectorAll('li')].find(row => row.textContent.includes('" + subject
                + "')).querySelector('button').click()");
        browser.press("dialog button", "Revoke");

        await("the token is refused").until(() -> ci.get("/v1/whoami").status() == 401);
    }

    private static void confirm(String selector, String label) {
        browser.press(selector, label);
        browser.press("dialog button", label);
    }

    private static String waitFor(Path folder, String signal) {
        return "until [ -e '" + folder.resolve(signal) + "' ]; do sleep 0.2; done; ";
    }
}
