package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.deque.html.axecore.results.Results;
import com.deque.html.axecore.selenium.AxeBuilder;
import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.firefox.FirefoxDriver;
import org.openqa.selenium.firefox.FirefoxOptions;
import org.openqa.selenium.firefox.GeckoDriverService;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless Chromium or Firefox that reaches nothing but loopback. Each method waits for the page to be ready for it. */
public final class Browser implements AutoCloseable {

    private final RemoteWebDriver driver;
    private final Path downloads;

    private Browser(RemoteWebDriver driver, Path downloads) {
        this.driver = driver;
        this.downloads = downloads;
    }

    /** Given both programs' paths, Selenium never runs its manager, which would download them and send statistics. */
    public static Browser chromium() {
        Path chromium = Tools.find("chromium", "chromium-browser", "google-chrome");
        Path chromedriver = Tools.find("chromedriver");
        Path folder = Program.newFolder("browser");
        var options = new ChromeOptions()
                .setBinary(chromium.toFile())
                .addArguments(
                        "--headless",
                        "--window-size=1200,900",
                        "--user-data-dir=" + folder.resolve("profile"),
                        "--force-prefers-reduced-motion",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (new UnixSystem().getUid() == 0) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "SEVERE"));
        options.setExperimentalOption("prefs", Map.of("download.default_directory", folder.toString()));
        var driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver.toFile())
                        .withLogFile(folder.resolve("chromedriver.log").toFile())
                        .build(),
                options);
        return new Browser(driver, folder);
    }

    public static Browser firefox() {
        Path firefox = Tools.find("firefox-esr", "firefox");
        Path geckodriver = Tools.find("geckodriver");
        Path folder = Program.newFolder("browser");
        // Firefox never sends loopback through a proxy, and all else ends at one that is not there.
        int nobody = Program.freePort();
        var options = new FirefoxOptions()
                .setBinary(firefox)
                .addArguments("-headless", "--width=1200", "--height=900")
                .addPreference("ui.prefersReducedMotion", 1)
                .addPreference("network.dns.disabled", true)
                .addPreference("network.proxy.type", 1)
                .addPreference("network.proxy.failover_direct", false)
                .addPreference("network.proxy.allow_bypass", false)
                .addPreference("network.proxy.http", "127.0.0.1")
                .addPreference("network.proxy.http_port", nobody)
                .addPreference("network.proxy.ssl", "127.0.0.1")
                .addPreference("network.proxy.ssl_port", nobody)
                .addPreference("browser.download.folderList", 2)
                .addPreference("browser.download.dir", folder.toString());
        var driver = new FirefoxDriver(
                new GeckoDriverService.Builder()
                        .usingDriverExecutable(geckodriver.toFile())
                        .withProfileRoot(folder.toFile())
                        .withLogFile(folder.resolve("geckodriver.log").toFile())
                        .build(),
                options);
        return new Browser(driver, folder);
    }

    /** Opens a page of the dashboard at {@code origin}, freshly signed in as the caller of {@code api}. */
    public void signIn(Api api, String origin, String page) {
        String code =
                api.post("/v1/sign-in/codes").expect(201).json().path("code").asString();
        open("about:blank");
        open(origin + page + "#code=" + code);
        sees(".account", "Sign out");
    }

    public void signIn(Api api, String page) {
        signIn(api, api.url(), page);
    }

    public void open(String url) {
        driver.get(url);
    }

    public String url() {
        return driver.getCurrentUrl();
    }

    /** Waits until the elements that the selector matches show all of these texts between them. */
    public void sees(String selector, String... texts) {
        eventually(
                selector,
                found -> assertThat(String.join(
                                "\n", found.stream().map(WebElement::getText).toList()))
                        .contains(texts));
    }

    public void seesNo(String selector) {
        eventually(selector, found -> assertThat(found).isEmpty());
    }

    /** Clicks the first match that shows this text, once neither it nor its dialog is busy: it would take no notice, or move. */
    public void press(String selector, String text) {
        eventually(selector, found -> {
            List<WebElement> matching = found.stream()
                    .filter(element -> element.getText().equals(text))
                    .toList();
            assertThat(matching).as(text).isNotEmpty();
            assertThat(driver.executeScript(
                            "return arguments[0].matches('[aria-busy=true], dialog:has([aria-busy=true]) *')",
                            matching.get(0)))
                    .as("%s is busy", text)
                    .isEqualTo(false);
            matching.get(0).click();
        });
    }

    /**
     * Replaces what the field holds, with keys alone. WebDriver's {@code clear} sends no input event, so the page would put
     * the old text back if it drew before the first key.
     */
    public void type(String selector, CharSequence... keys) {
        eventually(selector, found -> {
            assertThat(found).hasSize(1);
            driver.executeScript("arguments[0].focus(); arguments[0].select()", found.get(0));
            send(found.get(0), Keys.BACK_SPACE);
            assertThat(found.get(0).getDomProperty("value")).isEmpty();
            send(found.get(0), keys);
        });
    }

    public void chooseFile(String selector, Path file) {
        eventually(selector, found -> {
            assertThat(found).hasSize(1);
            send(found.get(0), file.toString());
        });
    }

    /** Waits until a progress bar shows more than this percentage, and gives what it shows. */
    public int seesBarBeyond(String selector, int percent) {
        int[] shown = {0};
        eventually(selector, found -> {
            assertThat(found).isNotEmpty();
            String value = found.get(0).getDomAttribute("aria-valuenow");
            shown[0] = value == null ? 0 : Integer.parseInt(value);
            assertThat(shown[0]).isGreaterThan(percent);
        });
        return shown[0];
    }

    /** Waits until the expression gives this. */
    public void finds(String expression, Object value) {
        eventually(
                "html",
                unused -> assertThat(evaluate(expression)).as(expression).isEqualTo(value));
    }

    /** Sets a field at once, as pasting does. */
    public void paste(String selector, String text) {
        eventually(selector, found -> {
            assertThat(found).hasSize(1);
            driver.executeScript(
                    "arguments[0].focus(); arguments[0].select(); document.execCommand('insertText', false, arguments[1])",
                    found.get(0),
                    text);
        });
    }

    /** Types into whatever has the focus. */
    public void keys(CharSequence... keys) {
        send(driver.switchTo().activeElement(), keys);
    }

    /** Presses Tab, or Shift and Tab, until what has the focus shows this text or has it as its label. */
    public void tabTo(String text) {
        String whereIsIt = """
                const controls = (document.querySelector('dialog') ?? document).querySelectorAll('a, button, textarea');
                const wanted = [...controls].find(one => [one.ariaLabel, one.textContent.trim()].includes(arguments[0]));
                const at = document.activeElement;
                return !wanted ? 'absent' : wanted === at ? 'here'
                    : at.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_FOLLOWING ? 'ahead' : 'behind';
                """;
        Patience.await("Tab reaches " + text).until(() -> {
            Object place = driver.executeScript(whereIsIt, text);
            if ("ahead".equals(place)) {
                new Actions(driver).sendKeys(Keys.TAB).perform();
            } else if ("behind".equals(place)) {
                new Actions(driver)
                        .keyDown(Keys.SHIFT)
                        .sendKeys(Keys.TAB)
                        .keyUp(Keys.SHIFT)
                        .perform();
            }
            return "here".equals(place);
        });
    }

    public void back() {
        driver.navigate().back();
    }

    public void reload() {
        driver.navigate().refresh();
    }

    /** Chromium's window cannot be as narrow as a phone, so it pretends. */
    public void narrowTo(int width) {
        if (driver instanceof ChromeDriver chromium) {
            chromium.executeCdpCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
        } else {
            driver.manage().window().setSize(new Dimension(width, 900));
        }
    }

    public Path awaitDownload(String name) {
        return Patience.await(name + " is downloaded").until(() -> downloads.resolve(name), Files::exists);
    }

    /** What axe finds serious or critical on the page as it is now. */
    public List<String> barriers() {
        Results results =
                new AxeBuilder().disableIframeTesting().setLegacyMode(true).analyze(driver);
        assertThat(results.getPasses())
                .as("axe has run: %s", results.getErrorMessage())
                .isNotEmpty();
        return results.getViolations().stream()
                .filter(rule -> List.of("serious", "critical").contains(rule.getImpact()))
                .flatMap(rule -> rule.getNodes().stream()
                        .map(node -> rule.getId() + ": " + node.getHtml() + " " + node.getFailureSummary()))
                .toList();
    }

    /** Keeps a picture of the window beside the browser's log. */
    public void photograph(String name) {
        Unchecked.get(() -> Files.write(downloads.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES)));
    }

    public Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Uncaught errors and violations of the page's policy since the last call. Refused requests are not among them. */
    public List<String> errors() {
        if (!(driver instanceof ChromeDriver)) {
            throw new UnsupportedOperationException("Only Chromium's driver hands its log out");
        }
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    /** Firefox's driver types all of one call without letting the page draw in between, as no person can. */
    private static void send(WebElement field, CharSequence... keys) {
        Stream.of(keys).forEach(field::sendKeys);
    }

    private void eventually(String selector, Consumer<List<WebElement>> check) {
        try {
            Patience.await("the page has the expected " + selector)
                    .ignoreExceptionsInstanceOf(WebDriverException.class)
                    .untilAsserted(() -> check.accept(driver.findElements(By.cssSelector(selector))));
        } catch (ConditionTimeoutException e) {
            photograph("failure");
            throw new AssertionError(e.getMessage() + "\nThe page says: " + evaluate("document.body.innerText"), e);
        }
    }
}
