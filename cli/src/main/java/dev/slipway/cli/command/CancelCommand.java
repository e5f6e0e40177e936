package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import java.net.HttpURLConnection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "cancel",
        customSynopsis = "slipway cancel [OPTIONS] (ENV | ID)",
        description = {
            "Cancel a deployment or a run, and wait until the nodes have cleaned up.",
            "For an environment, that is the one under way."
        })
final class CancelCommand extends EnvironmentCommand {

    @Mixin
    private final Following following;

    CancelCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        String name = named(operands(1));
        return run(name).map(this::cancelRun).orElseGet(() -> cancel(deployment(name)));
    }

    private int cancelRun(Json run) {
        Json asked = gateway().post(RunWatcher.routeOf(run).then("cancel"));
        Json latest = following.isDetached() ? asked : new RunWatcher(context).awaitEnd(asked);
        context.show(
                latest,
                unused -> terminal()
                        .print(Line.of("Run " + run.text("id") + " is ").add(Line.ofState(latest.text("state")))));
        return following.isDetached() || latest.text("state").equals("CANCELLED") ? 0 : 1;
    }

    private int cancel(Deployment deployment) {
        if (deployment.hasEnded()) {
            throw new CommandFailedException(
                    "nothing to cancel: deployment " + deployment.id() + " has ended as " + deployment.state());
        }
        try {
            gateway().post(Route.deployment(deployment.id()).then("cancel"));
        } catch (RefusedException e) {
            // It ended meanwhile, perhaps through a try of ours whose answer was lost. Following it tells how.
            if (e.status() != HttpURLConnection.HTTP_CONFLICT || following.isDetached()) {
                throw e;
            }
        }
        return following.follow(deployment, "CANCELLED");
    }
}
