package dev.slipway.cli.command;

import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "lock",
        customSynopsis = "slipway lock [OPTIONS] ENV -m WHY",
        description = {
            "Refuse deployments and hold announcements, until 'slipway unlock'.",
            "Repair goes on, and so does a deployment that is under way."
        })
final class LockCommand extends EnvironmentCommand {
    @Option(
            names = {"-m", "--message"},
            paramLabel = "WHY",
            required = true,
            description = "Shown to whoever is refused.")
    private String message = "";

    LockCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        String name = named(operands(1));
        return context.show(
                gateway().send("PUT", Route.environment(name).then("lock").with("message", message), new byte[0]),
                environment -> {
                    terminal().print("Locked " + name + ". To lift that: " + context.commandLine("unlock " + name));
                    if (environment.text("status").matches("DEPLOYING|DELETING")) {
                        terminal()
                                .print(Line.of(
                                        Style.WARNING,
                                        "A deployment is under way. To stop it: "
                                                + context.commandLine("cancel " + name)));
                    }
                });
    }
}
