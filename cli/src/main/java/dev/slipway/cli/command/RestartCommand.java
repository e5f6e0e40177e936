package dev.slipway.cli.command;

import dev.slipway.cli.api.Route;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restart",
        customSynopsis = "slipway restart [OPTIONS] ENV WORKLOAD",
        description = "Restart a workload, a few replicas at a time.")
final class RestartCommand extends EnvironmentCommand {

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    @Mixin
    private final Following following;

    RestartCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(2);
        if (operands.size() < 2) {
            throw misuse("name the environment and the workload");
        }
        Route route = Route.environment(operands.get(0))
                .then("workloads", operands.get(1), "restart")
                .with("message", message);
        return following.start(operands.get(0), () -> gateway().post(route));
    }
}
