package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.check.PlanCheck;
import dev.slipway.cli.check.Verdict;
import dev.slipway.cli.document.Document;
import dev.slipway.cli.terminal.Terminal;
import dev.slipway.cli.terminal.Units;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "validate",
        description = {
            "Check plans for faults, with no server.",
            "Exits with 1 if any has one. A path need not be built yet."
        })
final class ValidateCommand implements Callable<Integer> {

    @Parameters(paramLabel = "PLAN", arity = "1..*", description = "YAML or JSON files, or - for standard input.")
    private List<Path> files = List.of();

    @Option(
            names = {"-e", "--environment"},
            order = 1,
            paramLabel = "ENV",
            converter = EnvironmentName.class,
            description = "Default: the plan's own, and each under 'overrides'.")
    private @Nullable String environment;

    @Mixin
    private final VariableOptions variables = new VariableOptions();

    @Mixin
    final JsonOption format;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = 103,
            description = "Show this help.")
    boolean help;

    private final Context context;

    ValidateCommand(Context context) {
        this.context = context;
        format = context.format;
    }

    @Override
    public Integer call() {
        var check = new PlanCheck(variables.values());
        List<Verdict> verdicts =
                files.stream().distinct().map(file -> verdictOn(file, check)).toList();
        boolean valid = verdicts.stream().allMatch(Verdict::isValid);
        context.show(
                Json.object()
                        .with("valid", valid)
                        .with("plans", verdicts.stream().map(Verdict::toJson).toList()),
                unused -> verdicts.forEach(this::print));
        return valid ? 0 : 1;
    }

    private Verdict verdictOn(Path file, PlanCheck check) {
        try {
            return check.of(Document.read(file), environment);
        } catch (CommandFailedException e) {
            return Verdict.unreadable(file.toString(), String.valueOf(e.getMessage()));
        }
    }

    private void print(Verdict verdict) {
        Terminal terminal = context.terminal();
        for (Json fault : verdict.faults()) {
            terminal.print(Document.describe(verdict.file(), fault)
                    + (fault.has("environments")
                            ? " (in " + String.join(", ", fault.texts("environments")) + ")"
                            : ""));
        }
        verdict.warnings().forEach(warning -> terminal.note(verdict.file() + ": warning: " + warning));
        if (verdict.isValid()) {
            terminal.print(verdict.file() + " is valid"
                    + (verdict.environments().size() > 1 ? " for " + String.join(", ", verdict.environments()) : ""));
        } else {
            terminal.note(
                    verdict.file() + " has " + Units.count(verdict.faults().size(), "fault"));
        }
    }
}
