package dev.slipway.cli.command;

import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Terminal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What all commands share. {@link #call} returns the exit code. */
abstract class ClientCommand implements Callable<Integer> {

    @Mixin
    final Context context;

    @Spec
    @Nullable
    CommandSpec spec;

    ClientCommand(Context context) {
        this.context = context;
    }

    Gateway gateway() {
        return context.gateway();
    }

    Terminal terminal() {
        return context.terminal();
    }

    /** For a command that changes nothing and names no environment. */
    String onlyEnvironment() {
        List<String> names = gateway().list(Route.of("environments")).stream()
                .filter(found -> !found.text("status").equals("DELETED"))
                .map(found -> found.text("name"))
                .toList();
        if (names.size() == 1) {
            return names.get(0);
        }
        throw misuse(
                "name the environment" + (names.isEmpty() || names.size() > 10 ? "" : ": " + String.join(", ", names)));
    }

    ParameterException misuse(String message) {
        return new ParameterException(Objects.requireNonNull(spec).commandLine(), message);
    }
}
