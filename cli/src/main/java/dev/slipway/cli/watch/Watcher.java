package dev.slipway.cli.watch;

import dev.slipway.cli.api.Dashboard;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Terminal;
import java.time.Instant;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Follows a deployment until it ends. */
public final class Watcher {

    private final Gateway gateway;
    private final Terminal terminal;
    private final UnaryOperator<String> commandLine;
    private final Instant since;
    private final Predicate<Deployment> enough;

    /**
     * @param commandLine from a command's arguments to a line that the user can paste
     * @param since earlier events are not shown
     * @param enough whether to stop following
     */
    public Watcher(
            Gateway gateway,
            Terminal terminal,
            UnaryOperator<String> commandLine,
            Instant since,
            Predicate<Deployment> enough) {
        this.since = since;
        this.commandLine = commandLine;
        this.enough = enough;
        this.gateway = gateway;
        this.terminal = terminal;
    }

    public Deployment show(Deployment deployment) {
        terminal.print(Line.of(Style.DIM, "In a browser: ").add(new Dashboard(gateway).linkTo(deployment)));
        return follow(
                deployment,
                terminal.isScreen()
                        ? new LiveDisplay(terminal, deployment, commandLine)
                        : new PlainDisplay(terminal, deployment, commandLine));
    }

    public Deployment awaitSilently(Deployment deployment) {
        return follow(deployment, Display.NONE);
    }

    private Deployment follow(Deployment deployment, Display display) {
        try (display) {
            EventStream events = new EventStream(deployment, display, since, enough);
            gateway.follow(events);
            return events.latest();
        }
    }
}
