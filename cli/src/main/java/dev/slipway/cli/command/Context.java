package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Connection;
import dev.slipway.cli.api.ConnectionLookup;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.document.Uploader;
import dev.slipway.cli.terminal.Input;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that every command has, and what commands need from the world around them. */
final class Context {

    private static final Duration REQUEST_PATIENCE = Duration.ofMinutes(1);
    private static final Duration STREAM_PATIENCE = Duration.ofMinutes(10);

    @Mixin
    final JsonOption format = new JsonOption();

    @Option(
            names = "--data",
            paramLabel = "DIR",
            scope = CommandLine.ScopeType.INHERIT,
            order = 101,
            description = "Talk to the 'slipway up' that uses this folder.")
    private @Nullable Path data;

    @Option(
            names = "--login",
            paramLabel = "NAME",
            scope = CommandLine.ScopeType.INHERIT,
            order = 102,
            description = "Talk to the gateway of this login.")
    private @Nullable String login;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            order = 103,
            description = "Show this help.")
    boolean help;

    private final Map<String, String> environment;
    private final ConnectionLookup lookup;
    private final Terminal terminal;
    private final Input input;
    private @Nullable Gateway gateway;

    Context(Map<String, String> environment, Terminal terminal, Input input) {
        this.environment = environment;
        this.lookup = new ConnectionLookup(environment);
        this.terminal = terminal;
        this.input = input;
    }

    Terminal terminal() {
        return terminal;
    }

    Input input() {
        return input;
    }

    byte[] readSecret(String prompt, int mostBytes) {
        try {
            return input.readSecret(terminal, prompt, mostBytes);
        } catch (IOException e) {
            throw CommandFailedException.cannotRead("standard input", e);
        }
    }

    Map<String, String> variables() {
        return environment;
    }

    ConnectionLookup lookup() {
        return lookup;
    }

    Gateway connect(Connection connection) {
        return new Gateway(connection, environment, REQUEST_PATIENCE, terminal::note);
    }

    Gateway gateway() {
        if (gateway == null) {
            gateway = connect(lookup.find(data, login));
        }
        return gateway;
    }

    /** The gateway, for streams that should outlast its restart. */
    Gateway patientGateway() {
        return gateway().withPatience(STREAM_PATIENCE);
    }

    Uploader uploader() {
        return new Uploader(gateway(), environment, terminal, wantsJson());
    }

    boolean wantsJson() {
        return format.json;
    }

    void printJson(Json value) {
        terminal.printVerbatim(value.toIndentedText());
    }

    /** Prints an answer as JSON or, through {@code forPeople}, as text. Returns the exit code of a success. */
    int show(Json answer, Consumer<Json> forPeople) {
        if (wantsJson()) {
            printJson(answer);
        } else {
            forPeople.accept(answer);
        }
        return 0;
    }

    /** Prints a list as JSON or as a table with a row for each item. */
    int showList(List<Json> items, String whenEmpty, Table table, BiConsumer<Table, Json> row) {
        return show(Json.object().with("items", items), unused -> {
            if (items.isEmpty()) {
                terminal.print(whenEmpty);
            }
            items.forEach(item -> row.accept(table, item));
            table.print(terminal);
        });
    }

    /** A command for the user to paste, which reaches the same gateway. */
    String commandLine(String arguments) {
        if (data != null) {
            return "slipway " + arguments + " --data " + Shell.quote(data.toString());
        }
        return "slipway " + arguments + (login == null ? "" : " --login " + Shell.quote(login));
    }
}
