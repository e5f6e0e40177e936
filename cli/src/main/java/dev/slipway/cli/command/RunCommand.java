package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        customSynopsis = "slipway run [OPTIONS] ENV WORKLOAD [-- COMMAND...]",
        description = {
            "Run a command once, in a new instance of a workload, and exit with its code.",
            "Without a command it runs a job."
        })
final class RunCommand extends WorkloadCommand {
    @Option(names = "--timeout", paramLabel = "DURATION", description = "Stop it after this long, such as 10m.")
    private @Nullable String timeout;

    @Option(
            names = {"-d", "--detach"},
            description = "Print the run's ID and return at once.")
    private boolean detach;

    RunCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        Subject subject = subject(Integer.MAX_VALUE);
        Json run = gateway()
                .post(
                        Route.environment(subject.environment()).then("runs"),
                        Json.object()
                                .with("workload", subject.workload())
                                .with("command", subject.rest().isEmpty() ? null : subject.rest())
                                .with("timeout", timeout));
        return detach
                ? context.show(run, started -> terminal().print(started.text("id")))
                : new RunWatcher(context).follow(run);
    }
}
