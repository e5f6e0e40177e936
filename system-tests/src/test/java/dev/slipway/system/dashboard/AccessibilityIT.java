package dev.slipway.system.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.system.harness.Browser;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.SystemTest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** The main paths in both browsers, with only a keyboard, and every page at a phone's width. */
@SystemTest
@Order(3)
class AccessibilityIT {

    private static final int PHONE = 375;

    @ParameterizedTest
    @ValueSource(strings = {"chromium", "firefox"})
    void aPlanIsEditedDeployedAndRolledBackByKeyboardAndNoPageHasASeriousBarrier(String name, Environment shop) {
        String plan = """
                workloads:
                  web:
                    command: [sh, -c, "echo hello; exec sleep 600"]
                    node: local
                    volumes: {data: data}
                    health: {minUptime: 0s}
                    update: {settle: 0s, grace: 0s}
                """;
        shop.accepted(shop.api().post(shop.path() + "/deployments", plan)).succeeds();
        var grant = Map.of("subject", "ada", "role", "deploy", "environments", List.of(shop.name()));
        String token = shop.api().post("/v1/tokens", grant).json().path("token").asString();
        try (Browser browser = name.equals("firefox") ? Browser.firefox() : Browser.chromium()) {
            browser.narrowTo(PHONE);
            browser.open(shop.api().url());
            look(browser, "sign-in", "h1", "Sign in");
            browser.type("[name=token]", token, Keys.ENTER);
            look(browser, "environments", ".environment-row", shop.name());
            choose(browser, shop.name());
            look(browser, "environment", "[aria-label=Volumes]", "web/0/data");
            choose(browser, "Edit the plan");
            browser.tabTo("Plan");
            browser.finds("document.activeElement.ariaAutoComplete", "list");
            browser.keys(Keys.chord(Keys.CONTROL, Keys.END), "    en");
            browser.sees("[role=listbox]", "env");
            browser.keys(Keys.TAB, "{MODE: wild}");
            choose(browser, "Preview");
            look(browser, "editor", "ins", "wild");
            choose(browser, "Deploy");
            look(browser, "deployment", ".summary", "version 2");
            choose(browser, "version 2");
            choose(browser, "Version 1");
            choose(browser, "Roll back");
            look(browser, "rollback", "dialog del", "wild");
            choose(browser, "Roll back");
            browser.sees(".summary", "version 3");

            String home = "/environments/" + shop.name();
            Map<String, String> pages = new LinkedHashMap<>();
            pages.put(home + "/logs", "hello");
            pages.put(home + "/versions", "Version 3");
            pages.put(home + "/runs", "Nothing has run yet");
            pages.put(home + "/usage", "web/0");
            pages.put("/deployments", "Succeeded");
            pages.put("/nodes", "CPU reserved");
            pages.put("/fleet", shop.name() + ": version 3");
            pages.put("/notifications", "Notifications");
            pages.put("/audit", "deployment.rollback");
            pages.put("/tokens", "Browser sign-ins");
            pages.put("/terminal", "Open a shell");
            browser.signIn(shop.api(), "/");
            pages.forEach((page, text) -> {
                browser.open(shop.api().url() + page + "?environment=" + shop.name());
                look(browser, page.replaceFirst(".*/", ""), "main", text);
            });
        }
    }

    private static void choose(Browser browser, String text) {
        browser.tabTo(text);
        browser.keys(Keys.ENTER);
    }

    private static void look(Browser browser, String page, String selector, String text) {
        browser.sees(selector, text);
        browser.photograph(page);
        assertThat(browser.barriers()).as(page).isEmpty();
        assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth && innerWidth <= 500"))
                .as("%s fits the width", page)
                .isEqualTo(true);
    }
}
