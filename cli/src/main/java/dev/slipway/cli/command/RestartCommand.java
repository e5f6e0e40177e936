package dev.slipway.cli.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "restart",
        customSynopsis = "slipway restart [OPTIONS] ENV WORKLOAD",
        description = "Restart a workload, a few replicas at a time.")
final class RestartCommand extends WorkloadCommand {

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
        Subject subject = subject(0);
        return following.start(
                subject.environment(),
                () -> gateway().post(subject.route("restart").with("message", message)));
    }
}
