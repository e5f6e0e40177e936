package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {

    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @AfterEach
    void stop() {
        gateway.close();
    }

    @Test
    void helpListsClientAndServerCommandsWithinEightyColumns() {
        String help = gateway.run("--help").out();

        assertThat(help)
                .contains("\n  deploy ", "\n  token ", "\n  up ", "\n  node ", "\n  gateway ", "\n  orchestrator ")
                .contains("\n  secret ", "\n  login ", "\n  service ", "\n  backup ", "\n  restore ");
        assertThat(help.lines()).allMatch(line -> line.length() <= 80);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "deploy",
                "init",
                "import",
                "status",
                "watch",
                "logs",
                "cancel",
                "history",
                "rollback",
                "resume",
                "restart",
                "destroy",
                "session",
                "session put",
                "session deploy",
                "announce",
                "nodes",
                "nodes drain",
                "nodes invite",
                "secret set",
                "secret import",
                "login",
                "logout",
                "token",
                "token create"
            })
    void everyCommandHasHelpAndTakesJson(String command) {
        var result = gateway.run((command + " --help").split(" "));

        assertThat(result.code()).isZero();
        assertThat(result.out()).contains("Usage: slipway " + command, "--json", "--login");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            stauts                 | did you mean 'status'?
            deploy a.yaml --dryrun | did you mean '--dry-run'?
            destroy                | name the environment
            destroy a -e b         | did not expect 'a'
            restart shop           | name the environment and the workload
            rollback shop last     | expected a version number
            history shop --as-written | needs an environment and a version
            history shop 1 --as-written --hot | either --hot or --as-written
            announce shop          | give one of
            hook list              | either an artifact's NAME or -e ENV
            hook revoke a 1 -e b   | either an artifact's NAME or -e ENV
            nodes invite           | either the node's NAME, or --uses
            nodes invite a --uses 2 | either the node's NAME, or --uses
            secret                 | expected set, list
            secret set shop        | name the environment and the secret
            login https://a.example | expected a name for the login
            login a a.example      | expected the gateway's URL
            login a https://a.example --pin 12 | 64 hex digits
            token create ci --role deploy | expected -e
            """)
    void aMisuseIsExplainedAndSendsNothing(String command, String message) {
        var result = gateway.run(command.split(" "));

        assertThat(result.code()).isEqualTo(2);
        assertThat(result.err()).contains(message);
        assertThat(gateway.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secret set shop db hunter2",
                "secret set -e shop db hunter2",
                "secret set shop db=hunter2",
                "secret set db=hunter2",
                "secret set shop hunter2!",
                "secret set shop db --value=hunter2",
                "secret import shop db=hunter2",
                "secret db=hunter2",
                "login prod https://a.example hunter2",
                "login prod https://a.example --token=hunter2",
                "login prod https://me:hunter2@a.example"
            })
    void aSecretInAnArgumentIsRefusedAndNotRepeated(String command) {
        var result = gateway.input("other").run((command + " --json").split(" "));

        assertThat(result.code()).isEqualTo(2);
        assertThat(result.out() + result.err()).startsWith("slipway: ").doesNotContain("hunter2");
        assertThat(gateway.requests).isEmpty();
    }

    @Test
    void aListIsReadToItsLastPage() {
        var result = gateway.answer(200, "{'items':[{'name':'a'}],'next':'a'}")
                .answer(200, "{'items':[{'name':'b'}],'next':null}")
                .run("status");

        assertThat(result.out().lines()).map(line -> line.split(" ")[0]).containsExactly("ENVIRONMENT", "a", "b");
        assertThat(gateway.requests.get(1).line()).endsWith("cursor=a");
    }

    @Test
    void logsKeepTheirTabsAndLoseTheirEscapes() {
        var result = gateway.answer(200, "{'name':'shop'}")
                .answer(200, "\tat \033[1mMain\033[0m\033[2J\b\n")
                .run("logs", "shop");

        assertThat(result.out()).isEqualTo("\tat Main?\n");
    }

    @Test
    void logsAreSearchedByTheGateway() {
        gateway.answer(200, "{'name':'shop'}").answer(200, "").run("logs", "shop", "--search", "a&b c");

        assertThat(gateway.requests.get(1).line()).isEqualTo("GET /v1/environments/shop/logs?search=a%26b%20c");
    }

    @Test
    void aMisspeltWorkloadIsNamedUnlessItHasLeftLinesBehind() {
        String shop = "{'name':'shop','instances':[{'workload':'web'},{'workload':'db'}]}";

        var misspelt = gateway.answer(200, shop).answer(200, "").run("logs", "shop", "-w", "wbe");
        var removed = gateway.answer(200, shop).answer(200, "bye\n").run("logs", "shop", "-w", "old");
        var quiet = gateway.answer(200, shop).answer(200, "").run("logs", "shop", "-w", "db");

        assertThat(misspelt.code()).isEqualTo(1);
        assertThat(misspelt.err()).contains("'wbe'; it has db, web");
        assertThat(removed).isEqualTo(new ScriptedGateway.Result(0, "bye\n", ""));
        assertThat(quiet).isEqualTo(new ScriptedGateway.Result(0, "", ""));
    }

    @Test
    void followedLogsGoOnAfterACutWithoutGapsOrRepeats() {
        var result = gateway.answer(404, "")
                .answer(200, "{'id':'d1','state':'RUNNING'}")
                .cutAfter(logLine(2, "two") + "\n" + logLine(2, "three") + "\n")
                .answer(
                        200,
                        logLine(1, "one")
                                + logLine(2, "two")
                                + logLine(2, "three")
                                + logLine(2, "four")
                                + logLine(3, "five"))
                .answer(404, "")
                .answer(200, "{'id':'d1','state':'FAILED'}")
                .run("logs", "d1", "--follow", "--tail", "2", "--json");

        assertThat(result.code()).isZero();
        assertThat(result.out().lines())
                .map(line -> line.replaceAll(".*\"text\":\"(.*)\"}", "$1"))
                .containsExactly("two", "three", "four", "five");
    }

    private static String logLine(int second, String text) {
        return "2026-01-01T00:00:0" + second + ".000Z web/0 edge-1 | " + text + "\n";
    }

    @ParameterizedTest
    @CsvSource({"SLIPWAY_DATA,.", "XDG_DATA_HOME,slipway", "HOME,.local/share/slipway"})
    void withoutAUrlTheDataFolderSaysWhereTheGatewayIs(String variable, String below, @TempDir Path base)
            throws IOException {
        Files.writeString(
                Files.createDirectories(base.resolve(below)).resolve("connection.json"),
                "{\"url\":\"" + gateway.url() + "\",\"token\":\"kept\"}");
        gateway.environment.keySet().removeAll(List.of("SLIPWAY_URL", "SLIPWAY_TOKEN"));
        gateway.environment.put(variable, base.toString());

        assertThat(gateway.answer(200, "{'items':[]}").run("nodes").code()).isZero();
        assertThat(gateway.requests.get(0).headers().getFirst("Authorization")).isEqualTo("Bearer kept");
    }

    @Test
    void aGatewayThatIsNotThereIsReportedWithoutWaiting() {
        gateway.close();

        var result = gateway.run("status");

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).startsWith("slipway: cannot reach Slipway at " + gateway.url());
    }
}
