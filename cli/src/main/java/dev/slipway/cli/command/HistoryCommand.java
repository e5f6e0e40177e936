package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.document.PlanText;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "history",
        customSynopsis = "slipway history [OPTIONS] [ENV [VERSION]]",
        description = "List an environment's versions, or print the plan of one.")
final class HistoryCommand extends EnvironmentCommand {

    @Option(names = "--deployments", description = "List deployments, also those that made no version.")
    private boolean deployments;

    @Option(names = "--hot", description = "Print the version's VMs as a template for OpenStack Heat.")
    private boolean hot;

    @Option(names = "--as-written", description = "Print the version's plan as its author wrote it, with comments.")
    private boolean asWritten;

    @Option(
            names = {"-n", "--limit"},
            converter = LimitConverter.class,
            paramLabel = "N",
            description = "List the newest N. Default: 20.")
    private int limit = 20;

    HistoryCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(deployments ? 1 : 2);
        if (hot && operands.size() < 2) {
            throw misuse("--hot needs an environment and a version");
        }
        if (asWritten && (hot || operands.size() < 2)) {
            throw misuse(hot ? "give either --hot or --as-written" : "--as-written needs an environment and a version");
        }
        String environment = namedOrOnly(operands);
        Route versions = Route.environment(environment).then("versions");
        if (operands.size() == 2) {
            Route one = versions.then(Long.toString(versionNumber(operands.get(1))));
            if (asWritten) {
                return context.show(gateway().get(one.then("text")), this::printAsWritten);
            }
            Json version = gateway().get(one.with("format", hot ? "hot" : null));
            return context.show(
                    version,
                    found -> terminal()
                            .printVerbatim(hot ? PlanText.of(found) : PlanText.of(environment, found.get("plan"))));
        }
        return deployments
                ? listDeployments(environment)
                : context.showList(
                        gateway().list(versions, limit),
                        environment + " has no version yet.",
                        new Table("VERSION", "WHEN", "KIND", "BY", "PROMOTED", "MESSAGE").endingInProse(),
                        (table, version) -> table.row(
                                version.number("version"),
                                Units.ago(version.time("createdAt")),
                                version.text("kind"),
                                version.text("actor"),
                                promotions(version),
                                version.text("message")));
    }

    private void printAsWritten(Json written) {
        terminal().printVerbatim(written.text("text"));
        if (!Terminal.printsUnchanged(written.text("text"))) {
            terminal().note("Characters that a terminal would obey were changed; --json has the exact text.");
        }
        if (!written.texts("variables").isEmpty()) {
            terminal()
                    .note(written.texts("variables").stream()
                            .map(variable -> " --var " + Shell.quote(variable))
                            .collect(Collectors.joining("", "It was deployed with", "")));
        }
    }

    private int listDeployments(String environment) {
        // A list is merely empty for a misspelt name, whereas this fails.
        gateway().get(Route.environment(environment));
        return context.showList(
                gateway().list(Route.of("deployments").with("environment", environment), limit),
                environment + " has had no deployment.",
                new Table("DEPLOYMENT", "WHEN", "KIND", "STATE", "RESULT").endingInProse(),
                (table, deployment) -> table.row(
                        deployment.text("id"),
                        Units.ago(deployment.time("createdAt")),
                        deployment.text("kind"),
                        Line.ofState(deployment.text("state")),
                        deployment.has("version")
                                ? "version " + deployment.number("version")
                                : deployment.get("error").text("code")));
    }

    private static String promotions(Json version) {
        return Stream.concat(
                        version.has("promotedFrom")
                                ? Stream.of("from " + nameOf(version.get("promotedFrom")))
                                : Stream.empty(),
                        version.list("promotedTo").stream().map(to -> "to " + nameOf(to)))
                .collect(Collectors.joining(", "));
    }

    static String nameOf(Json version) {
        return version.text("environment") + " " + version.number("version");
    }
}
