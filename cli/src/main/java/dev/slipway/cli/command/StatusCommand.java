package dev.slipway.cli.command;

import static java.util.stream.Collectors.joining;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Instance;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import dev.slipway.cli.watch.Gauge;
import dev.slipway.cli.watch.Outcome;
import dev.slipway.cli.watch.VolumeList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        customSynopsis = "slipway status [OPTIONS] [ENV | ID]",
        description = "Show all environments, one of them, or a deployment.")
final class StatusCommand extends EnvironmentCommand {

    StatusCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(1);
        if (operands.isEmpty()) {
            return context.showList(
                    gateway().list(Route.of("environments")),
                    "No environments yet. 'slipway deploy PLAN' makes one.",
                    new Table("ENVIRONMENT", "STATUS", "HEALTH", "VERSION", "INSTANCES", "EDITING").endingInProse(),
                    (table, environment) -> table.row(
                            environment.text("name"),
                            Line.ofState(environment.text("status")),
                            Line.ofState(environment.text("health")),
                            environment.number("version"),
                            environment.list("instances").size(),
                            editors(environment)));
        }
        Target target = target(operands.get(0));
        return context.show(target.json(), target.isDeployment() ? this::printDeployment : this::printEnvironment);
    }

    private void printEnvironment(Json environment) {
        new Table()
                .fact("Environment", Line.of(Style.BOLD, environment.text("name")))
                .fact("Status", Line.ofState(environment.text("status")))
                .fact("Health", Line.ofState(environment.text("health")))
                .fact("Version", environment.number("version"))
                .fact("Editing", editors(environment))
                .fact("Deployment", environment.text("lastDeploymentId"))
                .print(terminal());
        printInstances(Instance.allOf(environment));
        printVolumes(environment.list("volumes"));
        if (environment.text("status").endsWith("_FAILURE") && environment.has("lastDeploymentId")) {
            gateway()
                    .find(Route.deployment(environment.text("lastDeploymentId")))
                    .ifPresent(this::printCause);
        }
    }

    private void printDeployment(Json json) {
        Deployment deployment = new Deployment(json);
        new Table()
                .fact("Deployment", Line.of(Style.BOLD, deployment.id()))
                .fact("Environment", deployment.environment())
                .fact("Kind", deployment.kind())
                .fact(
                        "State",
                        Line.ofState(deployment.state())
                                .add(deployment.hasEnded() ? "" : ", " + json.number("percent") + "%"))
                .fact("Place in line", json.text("queuePosition"))
                .fact("Version", json.text("version"))
                .fact("Asked for", Units.ago(json.time("createdAt")) + " by " + json.text("actor"))
                .fact("Message", json.text("message"))
                .fact("Rollback", json.text("rollback"))
                .fact("Unconfirmed", String.join(", ", json.texts("unconfirmedNodes")))
                .print(terminal());
        printInstances(deployment.instances());
        VolumeList.printOutcome(json, terminal());
        printCause(json);
    }

    private void printCause(Json deployment) {
        if (deployment.has("error")) {
            terminal().print(Line.EMPTY);
            terminal().print("The deployment failed:");
            Outcome.printCause(deployment.get("error"), terminal());
        }
    }

    private void printInstances(List<Instance> instances) {
        if (instances.isEmpty()) {
            return;
        }
        Table table = new Table("INSTANCE", "NODE", "STAGE", "RESTARTS", "DETAIL");
        for (Instance instance : instances) {
            boolean running = instance.stage().equals("RUNNING");
            Line stage = Line.ofState(instance.stage())
                    .add(Style.BAD, running && instance.unhealthy() ? " (unhealthy)" : "")
                    .add(Style.BAD, instance.errorCode().isEmpty() ? "" : " (" + instance.errorCode() + ")");
            List<String> details = running
                    ? instance.links()
                    : List.of(instance.progress().map(Gauge::inWords).orElse(instance.message()));
            table.row(
                    instance.name(),
                    instance.node(),
                    stage,
                    instance.restarts() == 0 ? "" : instance.restarts(),
                    details.isEmpty() ? "" : details.get(0));
            details.stream().skip(1).forEach(detail -> table.row("", "", "", "", detail));
        }
        terminal().print(Line.EMPTY);
        table.print(terminal());
    }

    private void printVolumes(List<Json> volumes) {
        if (volumes.isEmpty()) {
            return;
        }
        Table table = new Table("VOLUME", "NODE", "STATE", "SIZE");
        volumes.forEach(volume -> table.row(
                VolumeList.name(volume),
                volume.text("node"),
                Line.ofState(volume.text("state")),
                VolumeList.size(volume)));
        terminal().print(Line.EMPTY);
        table.print(terminal());
    }

    private static String editors(Json environment) {
        return environment.list("openSessions").stream()
                .map(session -> session.text("owner") + (session.flag("dirty") ? " (undeployed changes)" : ""))
                .collect(joining(", "));
    }
}
