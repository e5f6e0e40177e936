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
import dev.slipway.cli.watch.Checkpoints;
import dev.slipway.cli.watch.Gauge;
import dev.slipway.cli.watch.Outcome;
import dev.slipway.cli.watch.RollbackJobs;
import dev.slipway.cli.watch.Routes;
import dev.slipway.cli.watch.VolumeList;
import java.lang.annotation.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
                            Line.ofState(environment.text("status"))
                                    .add(Style.WARNING, environment.has("lock") ? " (locked)" : ""),
                            Line.ofState(environment.text("health")),
                            new NodesBehind(environment).versionInBrief(),
                            environment.list("instances").size(),
                            editors(environment)));
        }
        Optional<Json> run = run(operands.get(0));
        if (run.isPresent()) {
            return context.show(
                    run.get(), found -> RunsCommand.table(List.of(found)).print(terminal()));
        }
        Target target = target(operands.get(0));
        return context.show(target.json(), target.isDeployment() ? this::printDeployment : this::printEnvironment);
    }

    private void printEnvironment(Json environment) {
        NodesBehind behind = new NodesBehind(environment);
        new Table()
                .fact("Environment", Line.of(Style.BOLD, environment.text("name")))
                .fact("Status", Line.ofState(environment.text("status")))
                .fact("Health", Line.ofState(environment.text("health")))
                .fact("Version", environment.number("version"))
                .fact("Nodes", behind.summary())
                .fact("Locked", lockOf(environment))
                .fact("Scaled", scales(environment))
                .fact("Editing", editors(environment))
                .fact("Deployment", environment.text("lastDeploymentId"))
                .print(terminal());
        printHolds(environment);
        if (environment.has("lock")) {
            printHeldByTheLock(environment.text("name"));
        }
        behind.print(gateway(), terminal());
        printInstances(Instance.allOf(environment), environment.text("status").equals("DEPLOYING"));
        Routes.print(environment.list("routes"), terminal());
        printVolumes(environment.list("volumes"));
        if (environment.text("status").equals("DEPLOYING")) {
            gateway()
                    .find(Route.deployment(environment.text("lastDeploymentId")))
                    .map(Deployment::new)
                    .ifPresent(this::printCheckpoint);
        }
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
                .fact("Waiting", Checkpoints.condition(deployment))
                .fact("Builds of", json.has("promotedFrom") ? HistoryCommand.nameOf(json.get("promotedFrom")) : "")
                .fact("Place in line", json.text("queuePosition"))
                .fact("Version", json.text("version"))
                .fact("Asked for", Units.ago(json.time("createdAt")) + " by " + json.text("actor"))
                .fact("Message", json.text("message"))
                .fact("Rollback", json.text("rollback"))
                .fact("Unconfirmed", String.join(", ", json.texts("unconfirmedNodes")))
                .fact("Pending nodes", String.join(", ", json.texts("pendingNodes")))
                .print(terminal());
        RollbackJobs.print(json, terminal());
        printInstances(deployment.instances(), !deployment.hasEnded());
        VolumeList.printOutcome(json, terminal());
        printCheckpoint(deployment);
        printCause(json);
    }

    private void printCheckpoint(Deployment deployment) {
        List<Line> lines = Checkpoints.lines(deployment, context::commandLine);
        if (!lines.isEmpty()) {
            terminal().print(Line.EMPTY);
            lines.forEach(terminal()::print);
        }
    }

    private static Line lockOf(Json environment) {
        Json lock = environment.get("lock");
        return environment.has("lock")
                ? Line.of(
                        Style.WARNING,
                        Units.ago(lock.time("since")) + " by " + lock.text("by") + ": " + lock.text("reason"))
                : Line.EMPTY;
    }

    private void printHeldByTheLock(String environment) {
        gateway().list(Route.of("deployments").with("environment", environment).with("state", "QUEUED")).stream()
                .map(Deployment::new)
                .filter(deployment -> deployment.awaiting().equals("UNLOCK"))
                .forEach(held -> terminal()
                        .print(Line.of(
                                Style.WARNING,
                                "Unlocking deploys " + held.id() + ", announced "
                                        + Units.ago(held.json().time("createdAt")) + " by "
                                        + held.json().text("actor"))));
    }

    private void printCause(Json deployment) {
        if (deployment.has("error")) {
            terminal().print(Line.EMPTY);
            terminal().print("The deployment failed:");
            Outcome.printCause(deployment.get("error"), terminal());
        }
    }

    private void printHolds(Json environment) {
        List<Json> holds = environment.list("holds");
        if (holds.isEmpty()) {
            return;
        }
        Table table = new Table("HELD", "ROLLED BACK", "WAITING BUILD");
        holds.forEach(hold -> table.row(
                Line.of(Style.WARNING, hold.text("artifact")),
                Units.ago(hold.time("since")) + ", in " + hold.text("rollbackId"),
                hold.text("heldId")));
        terminal().print(Line.EMPTY);
        table.print(terminal());
        terminal()
                .print("Only a newer build is deployed, until: "
                        + context.commandLine("resume " + environment.text("name")));
    }

    private void printInstances(List<Instance> instances, boolean deploying) {
        if (instances.isEmpty()) {
            return;
        }
        Table table = new Table("INSTANCE", "NODE", "STAGE", "VERSION", "RESTARTS", "DETAIL");
        for (Instance instance : instances) {
            boolean running = instance.stage().equals("RUNNING");
            Line stage = Line.ofState(instance.stageForPeople())
                    .add(Style.BAD, running && instance.unhealthy() ? " (unhealthy)" : "")
                    .add(Style.BAD, instance.crashLooping() ? " (crash loop)" : "")
                    .add(Style.BAD, instance.errorCode().isEmpty() ? "" : " (" + instance.errorCode() + ")");
            List<String> details = details(instance, deploying);
            table.row(
                    instance.name(),
                    instance.node(),
                    stage,
                    instance.version() != 0 ? instance.version() : deploying && running ? "new" : "",
                    instance.restarts() == 0 ? "" : instance.restarts(),
                    details.isEmpty() ? "" : details.get(0));
            details.stream().skip(1).forEach(detail -> table.row("", "", "", "", "", detail));
        }
        terminal().print(Line.EMPTY);
        table.print(terminal());
    }

    private static List<String> details(Instance instance, boolean deploying) {
        List<String> details = new ArrayList<>();
        if (instance.stage().equals("RUNNING")) {
            details.addAll(instance.links());
            // One that no version has yet may still have to settle, and its message says for how long.
            boolean settling =
                    deploying && (instance.version() == 0 || instance.role().equals("NEW"));
            if (settling || instance.unhealthy() || instance.message().startsWith("cannot reach ")) {
                details.add(instance.message());
            }
        } else {
            details.add(instance.progress().map(Gauge::inWords).orElse(instance.message()));
        }
        instance.lastExit().ifPresent(exit -> details.add(exit.cause() + ", " + Units.ago(exit.at())));
        details.removeIf(detail -> detail.isEmpty() || detail.equals("Running"));
        return details;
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

    private static String scales(Json environment) {
        return environment.list("scales").stream()
                .map(scale -> scale.text("workload") + " to " + scale.number("replicas") + " (the plan has "
                        + scale.number("planned") + ")")
                .collect(joining(", "));
    }
}
