package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ConfirmationTest {

    private static final String VOLUME = "{'workload':'db','replica':0,'name':'data','node':'a','bytes':2048}";

    /** Fits as a dry run, an environment, a node, a session, and a list of environments, secrets or tokens. */
    private static final String ANYTHING =
            ("{'purgedVolumes':[V],'volumes':[V],'state':'LOST','owner':'ada','dirty':true,"
                            + "'items':[{'name':'key','users':['web'],'id':'t1','subject':'ci','volumes':[V]}]}")
                    .replace("[V]", "[" + VOLUME + "]");

    @TempDir
    Path folder;

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            destroy shop --purge                           | db/0/data  on a  2.0 KiB
            deploy shop.yaml --purge                       | db/0/data  on a  2.0 KiB
            rollback shop 1 --purge                        | db/0/data  on a  2.0 KiB
            session deploy s1 -e shop --purge              | db/0/data  on a  2.0 KiB
            session discard s1 -e shop                     | draft of ada for shop, and has undeployed changes
            volume import shop db/data shop.yaml --replace | db/0/data  on a  2.0 KiB
            volumes shop --abandon db/0/data               | starts with an empty volume
            nodes forget a --abandon                       | volume db/0/data  2.0 KiB  is given up
            nodes revoke a                                 | needs a new invite
            secret remove shop key                         | named by web
            token revoke t1                                | It gives ci the role
            hook revoke shop-web h1                        | no longer deploy
            notifications remove n1                        | Its deliveries go with it
            """)
    void aCommandThatDestroysSaysWhatWouldGoAndTakesEnterForNo(String command, String loss) throws IOException {
        Files.writeString(folder.resolve("shop.yaml"), "workloads: {web: {command: [app]}}\n");
        gateway.answer(200, ANYTHING).answer(200, ANYTHING);
        try (var terminal = run(command)) {
            assertThat(terminal.await("[y/N] ")).contains(loss, " at " + gateway.url() + "?");
            terminal.type("\n");

            assertThat(terminal.rest()).contains("nothing was done", "exit 1");
        }
        assertThat(gateway.requests)
                .map(ScriptedGateway.Request::line)
                .allMatch(line -> line.startsWith("GET ") || line.contains("dryRun=true"));
    }

    @Test
    void yesGoesAheadAndTheQuestionStaysOutOfTheResult() throws IOException {
        gateway.answer(200, ANYTHING).answer(202, "{'id':'d1'}");
        try (var terminal = run("destroy shop --purge -d --json >result")) {
            terminal.await("Destroy shop with its volumes");
            terminal.type(" Yes\n");

            assertThat(terminal.rest()).contains("exit 0");
        }
        assertThat(folder.resolve("result")).content().isEqualToIgnoringWhitespace("{\"id\":\"d1\"}");
        assertThat(gateway.requests)
                .map(ScriptedGateway.Request::line)
                .containsExactly(
                        "DELETE /v1/environments/shop?purge=true&dryRun=true",
                        "DELETE /v1/environments/shop?purge=true");
        assertThat(gateway.requests)
                .map(request -> request.headers().getFirst("Idempotency-Key"))
                .doesNotHaveDuplicates();
    }

    @Test
    void theEndOfInputIsNo() throws IOException {
        try (var terminal = run("nodes revoke a")) {
            terminal.await("[y/N] ");
            terminal.type("\4");

            assertThat(terminal.rest()).contains("exit 1");
        }
        assertThat(gateway.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--yes", "</dev/null", "2>/dev/null"})
    void withYesOrWithoutAPersonThereIsNoQuestionAndNoDryRun(String how) throws IOException {
        gateway.answer(202, "{'id':'d1'}");
        try (var terminal = run("destroy shop -d " + how)) {
            assertThat(terminal.rest()).contains("exit 0").doesNotContain("[y/N]");
        }
        assertThat(gateway.requests).map(ScriptedGateway.Request::line).containsExactly("DELETE /v1/environments/shop");
    }

    private PseudoTerminal run(String arguments) throws IOException {
        return new PseudoTerminal("$SLIPWAY " + arguments + "; echo \"exit $?\"", folder, gateway.environment);
    }
}
