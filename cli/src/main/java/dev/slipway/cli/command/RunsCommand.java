package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "runs",
        customSynopsis = "slipway runs [OPTIONS] [ENV [WORKLOAD]]",
        description = "List runs, newest first, and what is scheduled.")
final class RunsCommand extends EnvironmentCommand {
    @Option(
            names = {"-n", "--limit"},
            converter = LimitConverter.class,
            paramLabel = "N",
            description = "List the newest N. Default: 20.")
    private int limit = 20;

    RunsCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(2);
        String environment = namedOrOnly(operands);
        String workload = operands.size() == 2 ? operands.get(1) : null;
        List<Json> runs =
                gateway().list(Route.environment(environment).then("runs").with("workload", workload), limit);
        List<Json> schedules = gateway().list(Route.environment(environment).then("schedules")).stream()
                .filter(schedule -> workload == null || workload.equals(schedule.text("workload")))
                .toList();
        return context.show(Json.object().with("items", runs).with("schedules", schedules), unused -> {
            printSchedules(schedules);
            if (runs.isEmpty()) {
                terminal().print("Nothing has run yet.");
            }
            table(runs).print(terminal());
        });
    }

    static Table table(List<Json> runs) {
        Table table =
                new Table("RUN", "WORKLOAD", "WHEN", "BY", "STATE", "TOOK", "EXIT", "NODE", "DETAIL").endingInProse();
        runs.forEach(run -> table.row(
                run.text("id"),
                run.text("workload"),
                Units.ago(run.time("createdAt")),
                run.text("actor"),
                Line.ofState(run.text("state")),
                run.time("startedAt")
                        .flatMap(start ->
                                run.time("finishedAt").map(end -> Units.duration(Duration.between(start, end))))
                        .orElse(""),
                run.text("exitCode"),
                run.text("node"),
                RunWatcher.detail(run).isEmpty() ? String.join(" ", run.texts("command")) : RunWatcher.detail(run)));
        return table;
    }

    private void printSchedules(List<Json> schedules) {
        if (!schedules.isEmpty()) {
            Table table = new Table("SCHEDULED", "CRON", "ZONE", "NEXT");
            schedules.forEach(schedule -> table.row(
                    schedule.text("workload"),
                    schedule.text("cron"),
                    schedule.text("timeZone"),
                    schedule.text("nextAt") + ", " + Units.fromNow(schedule.time("nextAt"))));
            table.print(terminal());
            terminal().print(Line.EMPTY);
        }
    }
}
