package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium that reaches nothing but loopback. Each method waits for the page to be ready for it. */
public final class Browser implements AutoCloseable {

    private final ChromeDriver driver;

    /** Given both programs' paths, Selenium never runs its manager, which would download them and send statistics. */
    public Browser() {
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
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver.toFile())
                        .withLogFile(folder.resolve("chromedriver.log").toFile())
                        .build(),
                options);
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

    /** Clicks the first match that shows this text. */
    public void press(String selector, String text) {
        eventually(selector, found -> {
            List<WebElement> matching = found.stream()
                    .filter(element -> element.getText().equals(text))
                    .toList();
            assertThat(matching).as(text).isNotEmpty();
            matching.get(0).click();
        });
    }

    /** Replaces what the field holds. */
    public void type(String selector, CharSequence... keys) {
        eventually(selector, found -> {
            assertThat(found).hasSize(1);
            found.get(0).clear();
            found.get(0).sendKeys(keys);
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

    public Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Uncaught errors and violations of the page's policy since the last call. Refused requests are not among them. */
    public List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }

    private void eventually(String selector, Consumer<List<WebElement>> check) {
        Patience.await("the page has the expected " + selector)
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> check.accept(driver.findElements(By.cssSelector(selector))));
    }
}
