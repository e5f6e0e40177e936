package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.document.Archives;
import dev.slipway.cli.document.Label;
import dev.slipway.cli.document.Uploader;
import dev.slipway.cli.starter.Draft;
import dev.slipway.cli.starter.Kind;
import dev.slipway.cli.starter.ProjectFolder;
import dev.slipway.cli.terminal.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = {
            "Look at a project's folder, and write a first plan for it.",
            "It knows Compose files, Dockerfiles, Maven, Node and Python."
        })
final class InitCommand extends ClientCommand {

    @Parameters(paramLabel = "FOLDER", arity = "0..1", description = "Default: the current one.")
    private Path root = Path.of(".");

    @Option(
            names = {"-o", "--output"},
            order = 1,
            paramLabel = "PLAN",
            description = "A new file. Default: slipway.yaml in the folder.")
    private @Nullable Path output;

    @Option(
            names = {"-e", "--environment"},
            order = 2,
            paramLabel = "ENV",
            converter = EnvironmentName.class,
            description = "Default: the folder's name.")
    private @Nullable String environment;

    @Option(
            names = "--from",
            order = 3,
            paramLabel = "KIND",
            description = "Where there are several: ${COMPLETION-CANDIDATES}.")
    private @Nullable Kind from;

    InitCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        if (!Files.isDirectory(root)) {
            throw new CommandFailedException("expected a project's folder, and " + root + " is not a folder");
        }
        Path plan = output != null ? output : root.resolve("slipway.yaml").normalize();
        Archives.requireNew(plan);
        var folder = new ProjectFolder(root, plan.resolveSibling(""));
        List<Kind> kinds = Kind.allIn(folder);
        if (kinds.isEmpty()) {
            throw new CommandFailedException(
                    "found nothing to write a plan from in " + absolute(root)
                            + "; expected a Compose file, a Dockerfile, pom.xml, package.json, or Python's requirements.txt, pyproject.toml or main.py");
        }
        Kind kind = from != null ? from : kinds.get(0);
        String name = environmentName();
        List<String> others = kinds.stream()
                .filter(other -> other != kind)
                .map(other -> "There is also " + other.markerIn(folder).orElseThrow()
                        + ". For a plan from that, add --from " + other + ".")
                .toList();
        Draft draft;
        try {
            draft = kind.draft(folder, name, context.variables());
        } catch (CommandFailedException e) {
            throw new CommandFailedException(
                    e.getMessage() + others.stream().map(other -> "\n" + other).collect(Collectors.joining()), e);
        }

        List<String> notes = new ArrayList<>(draft.notes());
        List<String> written = new ArrayList<>(List.of(write(plan, draft.plan(name))));
        if (!draft.ignored().isEmpty()) {
            writeIgnoreFile(draft, plan, name, notes).ifPresent(written::add);
        }
        notes.addAll(others);
        List<String> next = nextSteps(draft, plan);
        return context.show(
                Json.object()
                        .with("kind", kind.toString())
                        .with("environment", name)
                        .with("written", written)
                        .with("notes", notes)
                        .with("next", next),
                unused -> {
                    terminal().print("Found " + draft.found() + ".");
                    terminal().print("Wrote " + String.join(" and ", written) + ", for the environment " + name + ".");
                    notes.forEach(terminal()::note);
                    terminal().print("Next:");
                    next.forEach(step -> terminal().print("  " + step));
                });
    }

    private String environmentName() {
        if (environment != null) {
            return environment;
        }
        String name = Label.of(Objects.toString(absolute(root).getFileName(), ""));
        if (name.isEmpty()) {
            throw misuse("the folder's name makes no name for an environment; give one with -e");
        }
        return name;
    }

    /** The plan is left out too, or each edit of it would be a new artifact and restart the workload. */
    private Optional<String> writeIgnoreFile(Draft draft, Path plan, String name, List<String> notes) {
        Path file = root.resolve(Uploader.IGNORE_FILE).normalize();
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            notes.add(file + " is there already, and was left as it is.");
            return Optional.empty();
        }
        List<String> lines = new ArrayList<>(
                List.of("# What 'slipway deploy' does not upload, in the syntax of .dockerignore", ".env", ".env.*"));
        lines.addAll(draft.ignored());
        if (absolute(plan).startsWith(absolute(root))) {
            lines.add(absolute(root).relativize(absolute(plan)).toString().replaceAll("[*?\\[\\\\!#]", "\\\\$0"));
        }
        Path variables = root.resolve(".env").normalize();
        if (Files.isRegularFile(variables)) {
            notes.add(".env is not uploaded. Store its values with \""
                    + context.commandLine("secret import " + name + " " + Shell.quote(variables.toString()))
                    + "\", and name them under 'secrets' in the plan.");
        }
        return Optional.of(write(file, String.join("\n", lines) + "\n"));
    }

    private List<String> nextSteps(Draft draft, Path plan) {
        List<String> steps = new ArrayList<>();
        if (absolute(root).equals(absolute(Path.of("")))) {
            steps.addAll(draft.build());
        } else if (!draft.build().isEmpty()) {
            steps.add("(cd " + Shell.quote(root.toString()) + " && " + String.join(" && ", draft.build()) + ")");
        }
        draft.setUp().stream().map(context::commandLine).forEach(steps::add);
        steps.add(context.commandLine("deploy " + Shell.quote(plan.toString())));
        return steps;
    }

    private static String write(Path file, String text) {
        try {
            return Files.writeString(file, text, StandardOpenOption.CREATE_NEW).toString();
        } catch (IOException e) {
            throw CommandFailedException.cannotWrite(file, e);
        }
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }
}
