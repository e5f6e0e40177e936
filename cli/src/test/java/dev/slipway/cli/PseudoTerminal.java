package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A shell command on a terminal that {@code script} provides. In it, {@code $SLIPWAY} is the client. */
final class PseudoTerminal implements AutoCloseable {

    private static final String SCRIPT = "/usr/bin/script";

    private final Process session;
    private final StringBuilder screen = new StringBuilder();

    PseudoTerminal(String command, Path folder, Map<String, String> variables) throws IOException {
        assumeTrue(Files.isExecutable(Path.of(SCRIPT)));
        var builder = new ProcessBuilder(SCRIPT, "-qc", command, "/dev/null")
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().putAll(variables);
        builder.environment()
                .putAll(Map.of(
                        "SHELL",
                        "/bin/sh",
                        "TERM",
                        "dumb",
                        "SLIPWAY",
                        Path.of(System.getProperty("java.home"), "bin", "java") + " -XX:TieredStopAtLevel=1 "
                                + Slipway.class.getName(),
                        "CLASSPATH",
                        System.getProperty("java.class.path")));
        session = builder.start();
    }

    /** Returns what has appeared since the last call, up to this text. */
    String await(String text) throws IOException {
        screen.setLength(0);
        while (screen.indexOf(text) < 0) {
            int next = session.getInputStream().read();
            assertThat(next).as("'%s' after: %s", text, screen).isNotNegative();
            screen.append((char) next);
        }
        return screen.toString();
    }

    void type(String keys) throws IOException {
        session.getOutputStream().write(keys.getBytes(UTF_8));
        session.getOutputStream().flush();
    }

    /** What appears from now until the command ends. */
    String rest() throws IOException {
        return new String(session.getInputStream().readAllBytes(), UTF_8);
    }

    @Override
    public void close() {
        session.destroy();
    }
}
