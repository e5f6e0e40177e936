package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "resume",
        customSynopsis = "slipway resume [OPTIONS] ENV",
        description = {
            "Take announcements again after a rollback.",
            "The last build of each artifact that was held meanwhile is deployed."
        })
final class ResumeCommand extends EnvironmentCommand {

    @Mixin
    private final Following following;

    ResumeCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        String environment = named(operands(1));
        Json answer = gateway().post(Route.environment(environment).then("resume"));
        List<Json> started = answer.list("deployments");
        if (started.isEmpty()) {
            return context.show(
                    answer,
                    unused -> terminal().print(environment + " takes announcements, and no held build was waiting"));
        }
        Following.Followed followed = following.followAll(started);
        if (context.wantsJson()) {
            context.printJson(answer.with("deployments", followed.deployments()));
        }
        return followed.ok() ? 0 : 1;
    }
}
