package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Dashboard;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.watch.Aftermath;
import dev.slipway.cli.watch.Outcome;
import dev.slipway.cli.watch.Watcher;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** Starts a deployment and, unless the user detaches, stays with it to its end. */
final class Following {

    static final String DETACH_HELP = "Print the deployment's ID and return at once.";

    @Option(
            names = {"-d", "--detach"},
            order = 50,
            description = DETACH_HELP)
    private boolean detach;

    private final Context context;

    /** What it may await for the following to end there. */
    private String leavesAt = "";

    private Instant since = Instant.MIN;

    Following(Context context) {
        this(context, false);
    }

    Following(Context context, boolean detach) {
        this.context = context;
        this.detach = detach;
    }

    /** Leaves out what happened before the checkpoint was reached. */
    Following from(Json checkpoint) {
        since = checkpoint.time("reachedAt").orElse(since);
        return this;
    }

    Following untilItAwaitsApproval() {
        leavesAt = "APPROVAL";
        return this;
    }

    /** A lock may last for days, which no pipeline should sit through. */
    Following unlessItIsHeld() {
        leavesAt = "UNLOCK";
        return this;
    }

    boolean isDetached() {
        return detach;
    }

    /** Returns the exit code, which is 0 if the deployment succeeded or was left to run. */
    int start(String environment, Supplier<Json> request) {
        return follow(submit(environment, request), "SUCCEEDED");
    }

    Deployment submit(String environment, Supplier<Json> request) {
        context.terminal()
                .setFarewell(List.of(
                        Line.of("Interrupted. The request may have been accepted; to find out:"),
                        Line.of("  " + context.commandLine("history " + environment + " --deployments"))));
        return new Deployment(request.get());
    }

    int follow(Deployment deployment, String hopedFor) {
        if (detach) {
            return context.show(deployment.json(), unused -> {
                context.terminal().print(deployment.id());
                context.terminal().note("To follow it: " + context.commandLine("watch " + deployment.id()));
                context.terminal().note("In a browser: " + new Dashboard(context.gateway()).linkTo(deployment));
            });
        }
        Deployment ended = watch(deployment);
        if (context.wantsJson()) {
            context.printJson(ended.json());
        }
        return ended.state().equals(hopedFor) || ended.awaiting().equals("APPROVAL") ? 0 : 1;
    }

    /** For deployments that an answer names as {@code {id, environment}}: watches each in turn, or if detached lists them. */
    Followed followAll(List<Json> named) {
        if (detach) {
            if (!context.wantsJson()) {
                named.forEach(each -> context.terminal().print(each.text("id") + "  " + each.text("environment")));
            }
            return new Followed(named, true);
        }
        List<Deployment> ended = named.stream()
                .map(each -> watch(new Deployment(context.gateway().get(Route.deployment(each.text("id"))))))
                .toList();
        return new Followed(
                ended.stream().map(Deployment::json).toList(),
                ended.stream().allMatch(deployment -> deployment.state().equals("SUCCEEDED")));
    }

    /** @param ok whether each has succeeded or was left to run */
    record Followed(List<Json> deployments, boolean ok) {}

    /** Shows the deployment and its outcome, unless the user wants JSON, which is the caller's to print. */
    Deployment watch(Deployment deployment) {
        Terminal terminal = context.terminal();
        String watchAgain = context.commandLine("watch " + deployment.id());
        terminal.setFarewell(List.of(
                Line.of("Detached. The deployment goes on."),
                Line.of("  To watch it:   " + watchAgain),
                Line.of("  To cancel it:  " + context.commandLine("cancel " + deployment.id()))));
        Watcher watcher = new Watcher(
                context.patientGateway(),
                terminal,
                context::commandLine,
                since,
                latest -> latest.hasEnded()
                        || (!leavesAt.isEmpty() && latest.awaiting().equals(leavesAt)));
        Deployment ended;
        try {
            ended = context.wantsJson() ? watcher.awaitSilently(deployment) : watcher.show(deployment);
        } catch (CommandFailedException e) {
            throw new CommandFailedException(
                    e.getMessage() + "\nThe deployment may still be running: " + watchAgain, e);
        } finally {
            terminal.setFarewell(List.of());
        }
        if (!context.wantsJson() && ended.awaiting().equals("UNLOCK")) {
            terminal.print(Line.of(
                    Style.WARNING,
                    "Not deployed yet. It follows after: " + context.commandLine("unlock " + ended.environment())));
        } else if (!context.wantsJson() && ended.hasEnded()) {
            Outcome.print(ended, Aftermath.of(ended, context.gateway()), terminal);
            if (ended.state().equals("FAILED")) {
                terminal.print(Line.of(Style.DIM, "For more: " + context.commandLine("logs " + ended.id())));
            }
        }
        return ended;
    }
}
