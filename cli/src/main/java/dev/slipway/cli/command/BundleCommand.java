package dev.slipway.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.document.Archives;
import dev.slipway.cli.document.Bundles;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Units;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "bundle",
        customSynopsis = "slipway bundle [OPTIONS] [ENV [VERSION]]",
        description = {
            "Write a version's artifacts to one file, to carry to a node on a poor link.",
            "Exits with 1 if a workload had to be left out."
        })
final class BundleCommand extends EnvironmentCommand {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "It must not exist. Default: ENV-VERSION.bundle.")
    private @Nullable Path output;

    @Option(
            names = "--platform",
            paramLabel = "OS/ARCH",
            description = "The nodes' platform, for images. Default: linux/amd64.")
    private @Nullable String platform;

    BundleCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(2);
        String environment = namedOrOnly(operands);
        long version = operands.size() == 2
                ? versionNumber(operands.get(1))
                : gateway().get(Route.environment(environment)).number("version");
        if (version == 0 && operands.size() < 2) {
            throw new CommandFailedException(environment + " has no version yet");
        }
        Path file = requireNonNullElse(output, Path.of(environment + "-" + version + ".bundle"));
        Archives.requireNew(file);
        Route artifacts = Route.environment(environment).then("versions", Long.toString(version), "artifacts");
        Json list = gather(artifacts);
        List<Json> omitted = list.list("omitted");
        omitted.forEach(each -> terminal().note(each.text("workload") + " is left out: " + each.text("reason")));
        if (list.list("files").isEmpty()) {
            throw new CommandFailedException(
                    "version " + version + " of " + environment + " has no artifact to bundle");
        }
        Bundles.write(
                context.patientGateway(),
                artifacts,
                list,
                file,
                each -> terminal()
                        .note("Adding " + Units.bytes(each.number("size")) + " for " + each.text("workload")));
        context.show(list.with("file", file.toString()), unused -> {
            terminal().print("Wrote " + file + " (" + Units.bytes(file.toFile().length()) + "). On the node, run:");
            terminal()
                    .print("  slipway load-bundle " + Shell.quote(String.valueOf(file.getFileName())) + " --data DIR");
        });
        return omitted.isEmpty() ? 0 : 1;
    }

    /** The gateway answers with nothing, after a while, for as long as it is fetching. */
    private Json gather(Route artifacts) {
        Json list = gateway().get(artifacts.with("platform", platform));
        if (!list.has("files")) {
            terminal().note("Waiting for the gateway to fetch the artifacts");
        }
        while (!list.has("files")) {
            list = gateway().get(artifacts.with("platform", platform));
        }
        return list;
    }
}
