package dev.slipway.cli.command;

import dev.slipway.cli.api.Dashboard;
import picocli.CommandLine.Command;

@Command(name = "dashboard", description = "Print a link that signs a browser in to the dashboard.")
final class DashboardCommand extends ClientCommand {

    DashboardCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        return context.show(new Dashboard(gateway()).signInLink(), link -> {
            terminal().print(link.text("url"));
            terminal().note("Open it soon: it works once, and whoever opens it is signed in as you.");
        });
    }
}
