package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.document.Document;
import dev.slipway.cli.document.PlanText;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "session", description = "Draft changes to an environment, and deploy them later.")
final class SessionCommand extends ClientCommand {

    @Option(
            names = {"-e", "--environment"},
            paramLabel = "ENV",
            scope = CommandLine.ScopeType.INHERIT,
            description = "The environment. An open session is found without it.")
    private @Nullable String environment;

    SessionCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        return list(null);
    }

    @Command(name = "open", description = "Start a draft from the current version, and print its ID.")
    int open(@Parameters(paramLabel = "ENV", arity = "0..1", description = "The environment.") @Nullable String named) {
        String name = given(named).orElseThrow(() -> misuse("name the environment"));
        return context.show(gateway().post(Route.environment(name).then("sessions")), session -> {
            terminal().print(session.text("id"));
            terminal().note("Opened a session on " + name + " at version " + session.number("baseVersion"));
        });
    }

    @Command(name = "list", description = "List the open sessions.")
    int list(@Parameters(paramLabel = "ENV", arity = "0..1", description = "The environment.") @Nullable String named) {
        List<Json> sessions = new ArrayList<>();
        for (String name : given(named).map(List::of).orElseGet(() -> environmentsWith(session -> true))) {
            gateway()
                    .list(Route.environment(name).then("sessions"))
                    .forEach(session -> sessions.add(session.with("environment", name)));
        }
        return context.showList(
                sessions,
                "No open sessions.",
                new Table("SESSION", "ENVIRONMENT", "OWNER", "STATE"),
                (table, session) -> table.row(
                        session.text("id"),
                        session.text("environment"),
                        session.text("owner"),
                        Line.ofState(session.text("state")).add(session.flag("dirty") ? ", dirty" : "")));
    }

    @Command(name = "show", description = "Print a session's plan, with its state in comments.")
    int show(@Parameters(paramLabel = "ID", description = "The session.") String id) {
        String name = environmentOf(id);
        return context.show(gateway().get(route(name, id)), session -> {
            terminal().print(Line.of(Style.DIM, "# Session " + id + " of " + session.text("owner")));
            terminal()
                    .print(Line.of(
                            Style.DIM,
                            "# " + session.text("state") + ", from version " + session.number("baseVersion") + ", "
                                    + changes(session)));
            terminal().printVerbatim(PlanText.of(name, session.get("plan")));
            warnOfConflicts(session);
        });
    }

    @Command(name = "put", description = "Add or replace one workload.")
    int put(
            @Parameters(paramLabel = "ID", description = "The session.") String id,
            @Parameters(paramLabel = "WORKLOAD", description = "Its name.") String workload,
            @Parameters(paramLabel = "FILE", description = "The workload's fields, or - for standard input.") Path file,
            @Mixin VariableOptions variables) {
        return edited("Put " + workload, send(file, variables, id, "workloads", workload));
    }

    @Command(name = "remove", description = "Remove one workload.")
    int remove(
            @Parameters(paramLabel = "ID", description = "The session.") String id,
            @Parameters(paramLabel = "WORKLOAD", description = "Its name.") String workload) {
        return edited(
                "Removed " + workload,
                gateway().delete(route(environmentOf(id), id).then("workloads", workload)));
    }

    @Command(name = "plan", description = "Replace the whole plan.")
    int plan(
            @Parameters(paramLabel = "ID", description = "The session.") String id,
            @Parameters(paramLabel = "PLAN", description = "A YAML or JSON file, or - for standard input.") Path file,
            @Mixin VariableOptions variables) {
        return edited("Replaced the plan", send(file, variables, id, "plan"));
    }

    @Command(name = "diff", description = "Show what deploying the session would change.")
    int diff(@Parameters(paramLabel = "ID", description = "The session.") String id) {
        String name = environmentOf(id);
        return preview(name, route(name, id).then("deploy").withFlag("dryRun", true));
    }

    @Command(name = "deploy", description = "Deploy the session, merged with what others have changed.")
    int deploy(
            @Parameters(paramLabel = "ID", description = "The session.") String id,
            @Mixin DeployOptions options,
            @Option(
                            names = {"-d", "--detach"},
                            description = Following.DETACH_HELP)
                    boolean detach) {
        String name = environmentOf(id);
        Route route = options.applyTo(route(name, id).then("deploy"));
        if (options.isDryRun()) {
            return preview(name, route);
        }
        options.confirmPurge(context, name, route, gateway()::post);
        return options.applyTo(new Following(context, detach))
                .start(name, () -> gateway().post(route));
    }

    @Command(name = "discard", description = "Throw the draft away.")
    int discard(
            @Parameters(paramLabel = "ID", description = "The session.") String id, @Mixin Confirmation confirmation) {
        String name = environmentOf(id);
        confirmation.require(context, "Discard the session " + id, notes -> {
            Json session = gateway().get(route(name, id));
            notes.print("It is the draft of " + session.text("owner") + " for " + name + ", and has " + changes(session)
                    + ".");
        });
        return context.show(
                gateway().delete(route(name, id)), unused -> terminal().print("Discarded session " + id));
    }

    private Json send(Path file, VariableOptions variables, String id, String... part) {
        String name = environmentOf(id);
        Document document = Document.read(file);
        return document.send(
                gateway(),
                "PUT",
                variables.prepare(document, name, route(name, id).then(part), context));
    }

    private int edited(String what, Json answer) {
        return context.show(answer, session -> {
            terminal()
                    .print(what + "; the session has "
                            + Units.count(session.get("plan").map("workloads").size(), "workload") + " and "
                            + changes(session));
            warnOfConflicts(session);
        });
    }

    private int preview(String name, Route route) {
        return context.show(gateway().post(route), preview -> Diff.print(name, preview, terminal()));
    }

    private void warnOfConflicts(Json session) {
        if (!session.texts("conflicts").isEmpty()) {
            terminal()
                    .note("Conflict: the environment has also changed "
                            + String.join(", ", session.texts("conflicts")));
        }
    }

    private Optional<String> given(@Nullable String named) {
        if (named != null && environment != null) {
            throw misuse("name the environment once");
        }
        return Optional.ofNullable(named != null ? named : environment);
    }

    private String environmentOf(String id) {
        return given(null)
                .or(() -> environmentsWith(session -> session.text("id").equals(id)).stream()
                        .findFirst())
                .orElseThrow(() -> new CommandFailedException(
                        "there is no open session '" + id + "'; for a closed one, name its environment with -e"));
    }

    private List<String> environmentsWith(Predicate<Json> openSession) {
        return gateway().list(Route.of("environments")).stream()
                .filter(found -> found.list("openSessions").stream().anyMatch(openSession))
                .map(found -> found.text("name"))
                .toList();
    }

    private static String changes(Json session) {
        return session.flag("dirty") ? "undeployed changes" : "no undeployed changes";
    }

    private static Route route(String environment, String id) {
        return Route.environment(environment).then("sessions", id);
    }
}
