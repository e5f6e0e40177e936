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

    /** @param routes its environment's */
    public static void print(Deployment deployment, List<Json> routes, Terminal terminal) {
        Json json = deployment.json();
        String took = json.time("startedAt")
                .flatMap(start ->
                        json.time("finishedAt").map(end -> " in " + Units.duration(Duration.between(start, end))))
                .orElse("");
        terminal.print(Line.ofState(deployment.state()).add(took + ": " + summary(deployment)));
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
                if (json.has("checkpoint")) {
                    terminal.print("What ran before runs on.");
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
            printAddresses(deployment, routes, terminal);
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

    private static String summary(Deployment deployment) {
        String environment = deployment.environment();
        if (deployment.json().has("transfer")) {
            return summaryOf(deployment.json().get("transfer"));
        }
        if (deployment.kind().equals("SCALE") && deployment.state().equals("SUCCEEDED")) {
            return environment + " is scaled";
        }
        boolean deletion = deployment.kind().equals("DELETE");
        if (deployment.state().equals("SUCCEEDED")) {
            List<Instance> instances = deployment.instances();
            boolean untouched = !instances.isEmpty()
                    && instances.stream().allMatch(instance -> instance.role().equals("KEPT"));
            return deletion
                    ? environment + " is deleted"
                    : environment + " is at version " + deployment.json().number("version")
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
