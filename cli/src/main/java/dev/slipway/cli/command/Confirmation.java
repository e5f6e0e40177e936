package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.terminal.Terminal;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** Asks before a command destroys something. Away from a terminal it neither asks nor sends a request. */
final class Confirmation {

    @Option(
            names = {"-y", "--yes"},
            order = 60,
            description = "At a terminal, do not ask before deleting.")
    private boolean yes;

    /**
     * Returns only if the command may go on.
     *
     * @param action such as {@code Destroy shop}
     * @param losses prints what would go
     */
    void require(Context context, String action, Consumer<Terminal> losses) {
        try {
            if (yes || !context.input().canAsk()) {
                return;
            }
            tell(losses, context.terminal().forNotes());
            if (!context.input()
                    .agrees(
                            context.terminal(),
                            action + " at " + context.gateway().url() + "?")) {
                throw new CommandFailedException("nothing was done, since the answer was not yes");
            }
        } catch (IOException e) {
            throw CommandFailedException.cannotRead("standard input", e);
        }
    }

    void require(Context context, String action, String losses) {
        require(context, action, notes -> notes.print(losses));
    }

    /** For a deployment, whose dry run tells what would go. */
    void requireAfterDryRun(Context context, String action, String environment, Supplier<Json> dryRun) {
        require(context, action, notes -> Diff.print(environment, dryRun.get(), notes));
    }

    /** A gateway that cannot answer a dry run may still take the request, as while no orchestrator is up. */
    private static void tell(Consumer<Terminal> losses, Terminal notes) {
        try {
            losses.accept(notes);
        } catch (RefusedException e) {
            if (!e.isPassing()) {
                throw e;
            }
            notes.print("Cannot tell what would go: " + e.getMessage());
        }
    }
}
