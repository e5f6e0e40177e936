package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginTest {

    private static final String ADA = "{'subject':'ada','role':'admin'}";

    @TempDir
    Path home;

    /** Runs all commands. */
    @AutoClose
    private ScriptedGateway prod;

    @AutoClose
    private ScriptedGateway lab;

    private Path file;

    @BeforeEach
    void start() throws IOException {
        prod = new ScriptedGateway();
        lab = new ScriptedGateway();
        prod.environment.clear();
        prod.environment.put("HOME", home.toString());
        file = home.resolve(".config/slipway/logins.json");
    }

    @Test
    void aLoginIsCheckedKeptPrivatelyAndListedWithoutItsToken() throws IOException {
        var added = logIn("prod", prod);
        logIn("lab", lab);

        assertThat(added.out()).contains("Logged in as ada");
        assertThat(prod.requests.get(0).line()).isEqualTo("GET /v1/whoami");
        assertThat(lastToken(prod)).isEqualTo("token-of-prod");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(prod.run("login").out())
                .contains("*  lab    " + lab.url(), "   prod   " + prod.url())
                .doesNotContain("token-of");
        assertThat(prod.run("login", "--json").out())
                .contains("\"current\": true")
                .doesNotContain("token");
    }

    @Test
    void aTokenThatIsRefusedIsNotStored() {
        var result = prod.answer(401, "").input("wrong").run("login", "prod", prod.url());

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).contains("nothing was stored");
        assertThat(file).doesNotExist();
    }

    @Test
    void theCurrentLoginIsSwitchedAndNoOtherTakesItsPlaceAfterALogout() {
        logIn("prod", prod);
        logIn("lab", lab);

        prod.run("login", "prod");
        assertThat(tokenUsedAt(prod)).isEqualTo("token-of-prod");
        prod.run("logout", "prod");

        assertThat(file).content().doesNotContain("token-of-prod");
        assertThat(prod.run("nodes").err()).contains("found no running Slipway");
        assertThat(prod.run("nodes", "--login", "prod").err()).contains("there is no login 'prod'; you have lab");
    }

    @Test
    void eachWayToNameAGatewayCountsBeforeTheWeakerOnes() throws IOException {
        folder(home.resolve(".local/share/slipway"), "default-folder");
        assertThat(tokenUsedAt(lab)).isEqualTo("default-folder");
        logIn("option", prod);
        logIn("variable", lab);
        logIn("current", prod);
        assertThat(tokenUsedAt(prod)).isEqualTo("token-of-current");
        prod.environment.put("SLIPWAY_DATA", folder(home.resolve("a"), "data-variable"));
        assertThat(tokenUsedAt(lab)).isEqualTo("data-variable");
        prod.environment.put("SLIPWAY_LOGIN", "variable");
        assertThat(tokenUsedAt(lab)).isEqualTo("token-of-variable");
        prod.environment.putAll(Map.of("SLIPWAY_URL", lab.url(), "SLIPWAY_TOKEN", "token-variable"));
        assertThat(tokenUsedAt(lab)).isEqualTo("token-variable");
        assertThat(tokenUsedAt(prod, "--login", "option", "list")).isEqualTo("token-of-option");
        assertThat(tokenUsedAt(lab, "--login", "option", "--data", folder(home.resolve("b"), "data-option")))
                .isEqualTo("data-option");
        assertThat(prod.run("login", "option").err()).contains("SLIPWAY_URL is set");
    }

    @Test
    void aStoredTokenNeverGoesToAnotherAddress() {
        logIn("prod", prod);
        prod.environment.putAll(Map.of("SLIPWAY_URL", lab.url(), "SLIPWAY_LOGIN", "prod"));

        assertThat(prod.run("nodes").err()).contains("SLIPWAY_TOKEN is not");
        assertThat(prod.input("").run("login", "prod", lab.url()).err()).contains("expected a token");
        assertThat(lab.requests).isEmpty();
    }

    @Test
    void commandsToPasteKeepTheLogin() {
        logIn("prod", prod);

        var detached = prod.answer(202, "{'id':'d1'}").run("restart", "shop", "web", "-d", "--login", "prod");
        var expired = prod.answer(401, "").run("nodes");

        assertThat(detached.err()).contains("slipway watch d1 --login prod");
        assertThat(expired.err()).contains("slipway login prod " + prod.url());
    }

    @Test
    void aDamagedFileIsNamedAndLeftAloneAndUpIsNotHinderedByIt() throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, "{\"logins\":");

        assertThat(prod.run("nodes").err()).contains(file + " is damaged");
        assertThat(prod.run("logout", "prod").code()).isEqualTo(1);
        assertThat(file).hasContent("{\"logins\":");

        prod.environment.putAll(Map.of(
                "SLIPWAY_URL",
                lab.url(),
                "SLIPWAY_TOKEN",
                "of-up",
                "SLIPWAY_LOGIN",
                "prod",
                "SLIPWAY_PIN",
                "0".repeat(64)));
        assertThat(tokenUsedAt(lab)).isEqualTo("of-up");
    }

    private ScriptedGateway.Result logIn(String name, ScriptedGateway at) {
        at.answer(200, ADA);
        return prod.input("token-of-" + name + "\r\n").run("login", name, at.url() + "/");
    }

    private String tokenUsedAt(ScriptedGateway expected, String... options) {
        expected.requests.clear();
        expected.answer(200, "{'items':[]}");
        var result =
                prod.run(Stream.concat(Stream.of("nodes"), Stream.of(options)).toArray(String[]::new));
        assertThat(result.code()).as(result.err()).isZero();
        return lastToken(expected);
    }

    private String folder(Path folder, String token) throws IOException {
        Files.writeString(
                Files.createDirectories(folder).resolve("connection.json"),
                "{\"url\":\"" + lab.url() + "\",\"token\":\"" + token + "\"}");
        return folder.toString();
    }

    private static String lastToken(ScriptedGateway gateway) {
        return gateway.requests
                .get(gateway.requests.size() - 1)
                .headers()
                .getFirst("Authorization")
                .replace("Bearer ", "");
    }
}
