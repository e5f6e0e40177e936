package dev.slipway.cli;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Connection;
import dev.slipway.cli.api.ConnectionLookup;
import dev.slipway.cli.api.Dashboard;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.GatewayUrl;
import dev.slipway.cli.command.Commands;
import dev.slipway.cli.terminal.Input;
import dev.slipway.cli.terminal.Terminal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** The {@code slipway} command. */
public final class Slipway {

    private Slipway() {}

    public static void main(String[] args) {
        // Left alone, picocli loads types that no option has, and looks for Groovy.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        Terminal terminal = Terminal.system(System.getenv());
        Runtime.getRuntime().addShutdownHook(new Thread(terminal::interrupt, "farewell"));
        System.exit(Commands.execute(System.getenv(), terminal, Input.system(), args));
    }

    /**
     * Runs one command inside another program, which keeps the JVM and its signals to itself.
     *
     * @return the exit code
     */
    public static int run(Map<String, String> environment, String... args) {
        return Commands.execute(environment, Terminal.system(environment), Input.system(), args);
    }

    /** A link that signs one browser in to the dashboard, or nothing if the gateway does not give one promptly. */
    public static Optional<String> signInLink(String url, String token) {
        try {
            var gateway = new Gateway(
                    new Connection(new GatewayUrl(url), null, token, null),
                    Map.of(),
                    Duration.ofSeconds(10),
                    unused -> {});
            return Optional.of(new Dashboard(gateway).signInLink().text("url"));
        } catch (CommandFailedException e) {
            return Optional.empty();
        }
    }

    /** Whether a command with no options would reach this gateway, and not another or none. */
    public static boolean findsByItself(Map<String, String> environment, String url) {
        try {
            return new ConnectionLookup(environment)
                    .find(null, null)
                    .url()
                    .text()
                    .equals(url);
        } catch (CommandFailedException none) {
            return false;
        }
    }
}
