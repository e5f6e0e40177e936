package dev.slipway.cli.command;

import picocli.CommandLine.Command;

@Command(
        name = "watch",
        customSynopsis = "slipway watch [OPTIONS] [ENV | ID]",
        description = {
            "Follow a deployment or a run to its end.",
            "For an environment, that is the one under way, or else the last."
        })
final class WatchCommand extends EnvironmentCommand {

    WatchCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        String name = namedOrOnly(operands(1));
        return run(name)
                .map(new RunWatcher(context)::follow)
                .orElseGet(() -> new Following(context).follow(deployment(name), "SUCCEEDED"));
    }
}
