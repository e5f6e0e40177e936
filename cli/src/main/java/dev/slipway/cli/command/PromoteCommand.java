package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "promote",
        description = {"Deploy the builds that run in one environment to another.", "The target keeps its own settings."
        })
final class PromoteCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "FROM", description = "The environment that has the builds.")
    private String from = "";

    @Parameters(index = "1", paramLabel = "TO", description = "The environment that gets them.")
    private String to = "";

    @Option(names = "--version", paramLabel = "N", description = "A version of FROM. Default: the one in force.")
    private @Nullable Long version;

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    private boolean dryRun;

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    @Option(names = "--prepare", description = DeployOptions.PREPARE_HELP)
    private boolean prepare;

    @Mixin
    private final Following following;

    PromoteCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        Route route = Route.environment(to)
                .then("promotions")
                .withFlag("dryRun", dryRun)
                .withFlag("prepare", prepare)
                .with("message", message);
        Json body = Json.object().with("from", from).with("version", version);
        if (dryRun) {
            return context.show(gateway().post(route, body), preview -> Diff.print(to, preview, terminal()));
        }
        return (prepare ? following.untilItAwaitsApproval() : following)
                .start(to, () -> gateway().post(route, body));
    }
}
