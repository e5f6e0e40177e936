package dev.slipway.cli.command;

import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.terminal.Terminal;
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

    ParameterException misuse(String message) {
        return new ParameterException(Objects.requireNonNull(spec).commandLine(), message);
    }
}
