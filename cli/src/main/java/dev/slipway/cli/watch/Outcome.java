package dev.slipway.cli.watch;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Instance;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Tells how a deployment ended: where the app is, or why it failed and what is running now. */
public final class Outcome {

    private static final int MAX_ADDRESSES = 20;

    private Outcome() {}

    public static void print(Deployment deployment, Aftermath aftermath, Terminal terminal) {
        Json json = deployment.json();
        String took = json.time("startedAt")
                .flatMap(start ->
                        json.time("finishedAt").map(end -> " in " + Units.duration(Duration.between(start, end))))
                .orElse("");
        boolean unchanged = aftermath.keptVersion()
                && keptEveryInstance(deployment)
                && json.list("purgedVolumes").isEmpty();
        terminal.print(Line.ofState(deployment.state())
                .add(took
                        + (unchanged
                                ? ". Nothing changed: " + deployment.environment() + " is still at version "
                                        + json.number("version")
                                : ": " + summary(deployment, aftermath))));
        if (json.has("error")) {
            printCause(json.get("error"), terminal);
        }
        Checkpoints.traffic(deployment).forEach(terminal::print);
        switch (json.text("rollback")) {
            case "RESTORED" ->
                terminal.print(
                        !json.has("transfer")
                                ? "The previous version is back."
                                : json.get("transfer").flag("done")
                                        ? "It runs again."
                                        : "Its data is as it was, and it runs again.");
            case "NOT_NEEDED" -> {
                if (!deployment.state().equals("SUCCEEDED")) {
                    printWhatServes(deployment, aftermath, terminal);
                }
            }
            case "INCOMPLETE" ->
                terminal.print(Line.of(Style.BAD, "The previous version could not be put back in full."));
            default -> {}
        }
        List<String> unconfirmed = json.texts("unconfirmedNodes");
        if (!unconfirmed.isEmpty()) {
            terminal.print(Line.of(
                    Style.WARNING, "Lost nodes, which clean up when they return: " + String.join(", ", unconfirmed)));
        }
        if (deployment.state().equals("SUCCEEDED")) {
            printAddresses(deployment, aftermath.routes(), terminal);
            Savings.printOutcome(json, terminal);
            RollbackJobs.print(json, terminal);
        }
        List<String> pending = json.texts("pendingNodes");
        if (!pending.isEmpty()) {
            terminal.print(Line.of(
                    Style.WARNING,
                    "Pending nodes, which get this version when they return: " + String.join(", ", pending)));
        }
        VolumeList.printOutcome(json, terminal);
    }

    public static void printCause(Json error, Terminal terminal) {
        String subject = Wording.subject(error);
        terminal.print(Line.of("  ").add(Style.BOLD, error.text("code")).add(subject.isEmpty() ? "" : "  " + subject));
        terminal.printIndented(error.text("message"));
    }

    private static void printWhatServes(Deployment deployment, Aftermath aftermath, Terminal terminal) {
        String environment = deployment.environment();
        aftermath
                .serving()
                .ifPresentOrElse(
                        workloads -> terminal.print(
                                workloads.isEmpty()
                                        ? Line.of(
                                                Style.WARNING,
                                                "Nothing had to be put back, and nothing is serving in " + environment
                                                        + ".")
                                        : Line.of("Nothing had to be put back. Still serving in " + environment + ": "
                                                + String.join(", ", workloads))),
                        () -> terminal.print("Nothing had to be put back."));
    }

    private static boolean keptEveryInstance(Deployment deployment) {
        return deployment.instances().stream()
                .allMatch(instance -> instance.role().equals("KEPT"));
    }

    private static String summary(Deployment deployment, Aftermath aftermath) {
        String environment = deployment.environment();
        if (deployment.json().has("transfer")) {
            return summaryOf(deployment.json().get("transfer"));
        }
        if (deployment.kind().equals("SCALE") && deployment.state().equals("SUCCEEDED")) {
            return environment + " is scaled";
        }
        boolean deletion = deployment.kind().equals("DELETE");
        if (deployment.state().equals("SUCCEEDED")) {
            boolean untouched = !deployment.instances().isEmpty() && keptEveryInstance(deployment);
            return deletion
                    ? environment + " is deleted"
                    : environment
                            + (aftermath.keptVersion() ? " is still at version " : " is at version ")
                            + deployment.json().number("version")
                            + (untouched ? "; nothing was restarted" : "");
        }
        if (deployment.state().equals("SUPERSEDED")) {
            return "a newer artifact for " + environment + " took its place";
        }
        return environment + " was not "
                + switch (deployment.kind()) {
                    case "DELETE" -> "deleted";
                    case "ROLLBACK" -> "rolled back";
                    case "RESTART" -> "restarted";
                    case "SCALE" -> "scaled";
                    default -> "deployed";
                };
    }

    private static String summaryOf(Json transfer) {
        String subject = transfer.text("workload") + "/" + transfer.number("replica")
                + (transfer.has("volume") ? "/" + transfer.text("volume") : "");
        return subject
                + (transfer.flag("done") ? " is " : " was not ")
                + switch (transfer.text("kind")) {
                    case "EXPORT" -> "exported";
                    case "IMPORT" -> "imported";
                    default -> transfer.has("toNode") ? "moved to " + transfer.text("toNode") : "moved";
                };
    }

    private static void printAddresses(Deployment deployment, List<Json> routes, Terminal terminal) {
        Set<String> served = Routes.served(routes);
        Function<Instance, List<String>> links = instance -> instance.addresses().entrySet().stream()
                .filter(port -> !served.contains(instance.workload() + " " + port.getKey()))
                .map(port -> Instance.link(port.getKey(), port.getValue()))
                .toList();
        List<Instance> reachable = deployment.instances().stream()
                .filter(instance -> instance.stage().equals("RUNNING")
                        && !links.apply(instance).isEmpty())
                .toList();
        Table table = new Table();
        Routes.addAddresses(routes, table);
        reachable.stream()
                .limit(MAX_ADDRESSES)
                .forEach(instance -> links.apply(instance)
                        .forEach(link -> table.row("  " + instance.name(), Line.of(Style.BOLD, link))));
        table.print(terminal);
        if (reachable.size() > MAX_ADDRESSES) {
            terminal.print("  and " + (reachable.size() - MAX_ADDRESSES) + " more, which 'slipway status' lists");
        }
        Routes.printNotes(routes, terminal);
    }
}
