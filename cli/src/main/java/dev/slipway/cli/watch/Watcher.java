package dev.slipway.cli.watch;

import dev.slipway.cli.api.Dashboard;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Terminal;

/** Follows a deployment until it ends. */
public final class Watcher {

    private final Gateway gateway;
    private final Terminal terminal;

    public Watcher(Gateway gateway, Terminal terminal) {
        this.gateway = gateway;
        this.terminal = terminal;
    }

    public Deployment show(Deployment deployment) {
        terminal.print(Line.of(Style.DIM, "In a browser: ").add(new Dashboard(gateway).linkTo(deployment)));
        return follow(
                deployment,
                terminal.isScreen() ? new LiveDisplay(terminal, deployment) : new PlainDisplay(terminal, deployment));
    }

    public Deployment awaitSilently(Deployment deployment) {
        return follow(deployment, Display.NONE);
    }

    private Deployment follow(Deployment deployment, Display display) {
        try (display) {
            EventStream events = new EventStream(deployment, display);
            gateway.follow(events);
            return events.latest();
        }
    }
}
