package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Terminal;
import java.util.List;
import java.util.function.Predicate;

/** Stays with a run to its end. Only what it prints goes to standard output. */
record RunWatcher(Context context) {
    /** Returns the run's exit code, or 1 if it has failed without one. */
    int follow(Json run) {
        String id = run.text("id");
        Terminal terminal = context.terminal();
        terminal.setFarewell(List.of(
                Line.of("Detached. The run goes on."),
                Line.of("  To watch it:   " + context.commandLine("watch " + id)),
                Line.of("  To cancel it:  " + context.commandLine("cancel " + id))));
        if (!context.wantsJson()) {
            await(run, latest -> latest.has("startedAt"), true);
            context.patientGateway()
                    .follow(new LogStream(
                                    context,
                                    routeOf(run).then("logs"),
                                    null,
                                    true,
                                    () -> context.gateway().get(routeOf(run)).has("finishedAt"))
                            .printing(this::print));
        }
        Json ended = awaitEnd(run);
        context.show(ended, this::tell);
        return ended.text("state").equals("SUCCEEDED") ? 0 : (int) Math.max(1, ended.number("exitCode"));
    }

    Json awaitEnd(Json run) {
        return await(run, latest -> false, false);
    }

    static Route routeOf(Json run) {
        return Route.of("runs", run.text("id"));
    }

    /** Why it is as it is. */
    static String detail(Json run) {
        return run.has("error")
                ? run.get("error").text("code") + ": " + run.get("error").text("message")
                : run.text("message");
    }

    private Json await(Json run, Predicate<Json> enough, boolean tellsWhy) {
        Json latest = run;
        String told = "";
        while (!latest.has("finishedAt") && !enough.test(latest)) {
            if (tellsWhy
                    && !latest.text("message").isEmpty()
                    && !latest.text("message").equals(told)) {
                told = latest.text("message");
                context.terminal().note(told);
            }
            latest = context.patientGateway().get(routeOf(run).with("after", latest.number("revision")));
        }
        return latest;
    }

    private void print(LogLine line) {
        if (line.mark().equals("|")) {
            context.terminal().printVerbatim(line.text());
        } else if (line.mark().equals("!") || context.terminal().isScreen()) {
            context.terminal().note(line.node() + ": " + line.text());
        }
    }

    private void tell(Json run) {
        if (!run.text("state").equals("SUCCEEDED")) {
            context.terminal()
                    .note("Run " + run.text("id") + " has ended as " + run.text("state") + ". " + detail(run));
        }
    }
}
