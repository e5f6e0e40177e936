package dev.slipway.cli.command;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "approve",
        customSynopsis = "slipway approve [OPTIONS] (ENV | ID)",
        description = {
            "Let a deployment pass the checkpoint at which it waits, and follow it.",
            "Returns when it has ended, or awaits the next approval."
        })
final class ApproveCommand extends EnvironmentCommand {
    @Mixin
    private final Following following;

    ApproveCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        Deployment seen = deployment(named(operands(1)));
        Json checkpoint = seen.json().get("checkpoint");
        Route approve = Route.deployment(seen.id())
                .then("approve")
                .with("checkpoint", checkpoint.has("number") ? checkpoint.number("number") : null);
        return following
                .from(checkpoint)
                .untilItAwaitsApproval()
                .follow(new Deployment(gateway().post(approve)), "SUCCEEDED");
    }
}
