package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Logins;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "logout", description = "Forget a login.")
final class LogoutCommand extends ClientCommand {

    @Parameters(paramLabel = "NAME", description = "As 'slipway login' lists it.")
    private String name = "";

    LogoutCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        Logins left = context.lookup().loginFile().update(known -> known.without(name));
        return context.show(Json.object().with("name", name), unused -> {
            terminal().print("Forgot " + name + ". Its token stays valid until it is revoked.");
            if (left.current() == null && !left.byName().isEmpty()) {
                terminal().note("No login is current now. To choose one: slipway login NAME");
            }
        });
    }
}
