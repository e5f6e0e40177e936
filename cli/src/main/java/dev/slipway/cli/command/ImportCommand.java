package dev.slipway.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.compose.Import;
import dev.slipway.cli.document.PlanText;
import dev.slipway.cli.document.SecretRules;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = {
            "Write a plan from Compose files, and list what has no place in it.",
            "Passwords and keys from .env, env_file and secrets stay out of the plan."
        })
final class ImportCommand extends ClientCommand {

    @Parameters(paramLabel = "FILE", arity = "1..*", description = "A compose.yaml, and any that override it.")
    private List<Path> files = List.of();

    @Option(
            names = {"-o", "--output"},
            order = 1,
            paramLabel = "PLAN",
            description = "A new file. Default: standard output.")
    private @Nullable Path output;

    @Option(
            names = {"-e", "--environment"},
            order = 2,
            paramLabel = "ENV",
            description = "Default: the project's name, else its folder's.")
    private @Nullable String environment;

    @Option(names = "--set-secrets", order = 3, description = "Store the secrets that were found in the environment.")
    private boolean setSecrets;

    @Option(
            names = "--env-file",
            order = 4,
            paramLabel = "FILE",
            description = "Take variables from here, and not from .env.")
    private List<Path> variableFiles = List.of();

    @Option(
            names = "--profile",
            order = 5,
            paramLabel = "NAME",
            description = "Also import the services of this profile.")
    private List<String> profiles = List.of();

    ImportCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        Import made = Import.of(new Import.Request(
                files,
                variableFiles,
                Set.copyOf(profiles),
                context.variables(),
                output == null ? Path.of("") : output.resolveSibling("")));
        String name = requireNonNullElse(environment, made.environment());
        if (!DeployCommand.NAME.matcher(name).matches()) {
            throw misuse("name the environment with -e, in lower-case letters, digits and inner hyphens");
        }
        Json plan = Json.object().with("environment", name).with("workloads", made.workloads());
        String text =
                made.remarks().stream().map(remark -> "# " + remark + "\n").collect(Collectors.joining())
                        + PlanText.of(plan);
        if (output != null && Files.exists(output)) {
            throw new CommandFailedException(output + " is there already; delete it, or name another file");
        }
        if (setSecrets) {
            made.secrets()
                    .forEach((secret, value) -> gateway()
                            .send("PUT", Route.environment(name).then("secrets", secret), SecretRules.body(value)));
        }
        if (output != null) {
            write(output, text);
        }
        Set<String> unset = new TreeSet<>(made.unknownSecrets());
        unset.addAll(setSecrets ? Set.of() : made.secrets().keySet());
        return context.show(
                Json.object()
                        .with("plan", plan.unwrap())
                        .with("remarks", made.remarks())
                        .with("secretsToSet", List.copyOf(unset)),
                unused -> {
                    if (output == null) {
                        terminal().printVerbatim(text);
                    }
                    made.remarks().forEach(terminal()::note);
                    sayWhatIsNext(name, made);
                });
    }

    private void sayWhatIsNext(String name, Import made) {
        String found = String.join(", ", made.secrets().keySet());
        if (!found.isEmpty()) {
            terminal()
                    .note(
                            setSecrets
                                    ? "Stored in " + name + ": " + found
                                    : "The plan names the secrets " + found + ". Add --set-secrets to store them in "
                                            + name + ".");
        }
        made.unknownSecrets()
                .forEach(secret ->
                        terminal().note("Set a secret: " + context.commandLine("secret set " + name + " " + secret)));
        if (output != null) {
            terminal()
                    .note("Wrote " + Units.count(made.workloads().size(), "workload") + ". Next: "
                            + context.commandLine("deploy " + Shell.quote(output.toString())));
        }
    }

    private static void write(Path file, String text) {
        try {
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw new CommandFailedException(
                    "cannot write " + file + "; its folder must exist, and be yours to write to", e);
        }
    }
}
