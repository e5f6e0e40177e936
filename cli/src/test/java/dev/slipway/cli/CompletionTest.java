package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Presses Tab in real shells, where {@code slipway} prints its arguments. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CompletionTest {

    private static final Map<String, String> COMPLETED = Map.ofEntries(
            Map.entry("vali\t", "validate"),
            Map.entry("orch\t", "orchestrator"),
            Map.entry("deploy --dry\t", "deploy --dry-run"),
            Map.entry("deploy sho\t", "deploy shop.yaml"),
            Map.entry("deploy --var-file pla\t", "deploy --var-file plain.env"),
            Map.entry("secret rot\t", "secret rotate-key"),
            Map.entry("nodes forget a --aba\t", "nodes forget a --abandon"),
            Map.entry("init --from py\t", "init --from python"),
            Map.entry("logs -w gateway --sea\t", "logs -w gateway --search"),
            Map.entry("up --pub\t", "up --public-url"),
            Map.entry("up sho\t", "up shop.yaml"),
            Map.entry("service install node --inv\t", "service install node --invite"),
            Map.entry("completion z\t", "completion zsh"));

    @TempDir
    Path folder;

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @ParameterizedTest
    @CsvSource({"bash, --norc", "zsh, -f"})
    void commandsOptionsValuesAndFilesAreCompleted(String shell, String withoutSettings) throws IOException {
        assumeTrue(
                Files.isExecutable(Path.of("/bin", shell))
                        || Boolean.parseBoolean(System.getenv("SLIPWAY_REQUIRE_TOOLS")),
                "install " + shell);
        Files.writeString(
                folder.resolve("completion"),
                gateway.run("completion", shell).out() + "slipway() { echo \"got <$*>\"; }\nPS1='ready$ '\n");
        Files.createFile(folder.resolve("shop.yaml"));
        Files.createFile(folder.resolve("plain.env"));
        try (var terminal = new PseudoTerminal(
                "stty cols 200; " + shell + " " + withoutSettings + " -i", folder, Map.of("HOME", folder.toString()))) {
            terminal.type("source ./completion\n");
            terminal.await("ready$ ");
            for (Map.Entry<String, String> typed : COMPLETED.entrySet()) {
                terminal.type("slipway " + typed.getKey() + "\n");

                assertThat(terminal.await("got <") + terminal.await("ready$ "))
                        .contains("got <" + typed.getValue() + ">")
                        .doesNotContain("not found", "bad ", "_picocli");
            }
            // A shell writes its history to the folder as it ends.
            terminal.type("exit\n");
            terminal.rest();
        }
    }

    @Test
    void theUsersAliasesAreLeftAlone() {
        assertThat(gateway.run("completion", "zsh").out()).doesNotContain("COMPLETE_ALIASES", "alias compopt");
    }

    @Test
    void anotherShellIsRefusedWithTheKnownOnes() {
        var result = gateway.run("completion", "fish");

        assertThat(result.code()).isEqualTo(2);
        assertThat(result.err()).containsIgnoringCase("bash, zsh").contains("fish");
    }
}
