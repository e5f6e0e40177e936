package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The client in a JVM of its own, on a terminal that {@code script} provides, with its output redirected. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PromptTest {

    private static final String SCRIPT = "/usr/bin/script";
    private static final String SESSION = """
            before=$(stty -g)
            "$JAVA" -XX:TieredStopAtLevel=1 dev.slipway.cli.Slipway secret set shop db >/dev/null
            echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo restored
            stty -icanon min 0 time 1; echo "left over: [$(cat)]"
            """;

    @AutoClose
    private ScriptedGateway gateway;

    private Process session;

    @BeforeEach
    void start() throws IOException {
        assumeTrue(Files.isExecutable(Path.of(SCRIPT)));
        gateway = new ScriptedGateway().answer(201, "{'name':'db','version':1}");
        var command = new ProcessBuilder(SCRIPT, "-qc", SESSION, "/dev/null").redirectErrorStream(true);
        command.environment().putAll(gateway.environment);
        command.environment()
                .putAll(Map.of(
                        "SHELL", "/bin/sh",
                        "JAVA",
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                        "CLASSPATH", System.getProperty("java.class.path")));
        session = command.start();
    }

    @AfterEach
    void stop() {
        if (session != null) {
            session.destroy();
        }
    }

    @Test
    void aTypedValueIsNotShown() throws IOException {
        assertThat(screenAfter("hunter2\n")).contains("exit 0", "restored").doesNotContain("hunter2");
        assertThat(gateway.requests.get(0).text()).isEqualTo("hunter2");
    }

    @Test
    void aPasteOfSeveralLinesReachesNeitherTheGatewayNorTheShell() throws IOException {
        assertThat(screenAfter("hunter2\nhunter3\nhunter4"))
                .contains("takes one line", "exit 1", "restored", "left over: []")
                .doesNotContain("hunter");
        assertThat(gateway.requests).isEmpty();
    }

    private String screenAfter(String typed) throws IOException {
        StringBuilder screen = new StringBuilder();
        while (screen.indexOf("Value of db: ") < 0) {
            int next = session.getInputStream().read();
            assertThat(next).as("%s", screen).isNotNegative();
            screen.append((char) next);
        }
        session.getOutputStream().write(typed.getBytes(UTF_8));
        session.getOutputStream().flush();
        return screen + new String(session.getInputStream().readAllBytes(), UTF_8);
    }
}
