package dev.slipway.cli.command;

import dev.slipway.cli.api.Route;
import picocli.CommandLine.Command;

@Command(
        name = "unlock",
        customSynopsis = "slipway unlock [OPTIONS] ENV",
        description = "Lift an environment's lock. The announcements that it has held are deployed.")
final class UnlockCommand extends EnvironmentCommand {
    UnlockCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        String name = named(operands(1));
        return context.show(gateway().delete(Route.environment(name).then("lock")), environment -> {
            terminal().print(name + " takes deployments again");
            if (environment.text("status").equals("DEPLOYING")) {
                terminal().print("A deployment is under way: " + context.commandLine("watch " + name));
            }
        });
    }
}
