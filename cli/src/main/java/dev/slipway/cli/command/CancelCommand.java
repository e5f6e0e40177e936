package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import java.net.HttpURLConnection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "cancel",
        customSynopsis = "slipway cancel [OPTIONS] (ENV | ID)",
        description = {
            "Cancel a deployment, and wait until the nodes have cleaned up.",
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
        Deployment deployment = deployment(named(operands(1)));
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
