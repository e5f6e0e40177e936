package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.document.Document;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "deploy",
        description = {
            "Bring an environment to a plan, and watch it happen.",
            "Exits with 0 only if the deployment succeeds. Ctrl-C leaves it running."
        })
final class DeployCommand extends ClientCommand {

    static final String BASE_VERSION_HELP = "Refuse if the environment is no longer at this version.";
    static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    @Parameters(paramLabel = "PLAN", description = "A YAML or JSON file, or - for standard input.")
    private Path file = Path.of("");

    @Option(
            names = {"-e", "--environment"},
            order = 1,
            paramLabel = "ENV",
            description = "Default: the plan's 'environment', else the file's name.")
    private @Nullable String environment;

    @Option(names = "--base-version", order = 20, paramLabel = "N", description = BASE_VERSION_HELP)
    private @Nullable Long baseVersion;

    @Mixin
    private final VariableOptions variables = new VariableOptions();

    @Mixin
    private final DeployOptions options = new DeployOptions();

    @Mixin
    private final Following following;

    DeployCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        Document plan = Document.read(file);
        String name = Optional.ofNullable(environment)
                .or(() -> plan.environment().filter(NAME.asMatchPredicate()))
                .orElseThrow(() -> explainMissingEnvironment(plan));
        Route route = variables.prepare(
                plan, name, options.applyTo(deployments(name)).with("baseVersion", baseVersion), context);
        Function<Route, Json> send = to -> plan.send(gateway(), "POST", to);
        if (options.isDryRun()) {
            return context.show(send.apply(route), preview -> Diff.print(name, preview, terminal()));
        }
        options.confirmPurge(context, name, route, send);
        return options.applyTo(following).start(name, () -> send.apply(route));
    }

    /** The name may be missing because the plan is faulty, and a dry run has the gateway say how. */
    private RuntimeException explainMissingEnvironment(Document plan) {
        Route dryRun = deployments("unnamed").withFlag("dryRun", true);
        try {
            plan.send(gateway(), "POST", variables.prepare(plan, "unnamed", dryRun, context));
        } catch (RefusedException e) {
            if (!e.problem().list("errors").isEmpty() || e.status() == HttpURLConnection.HTTP_UNAUTHORIZED) {
                return e;
            }
        }
        return misuse("found no valid 'environment' in " + file + "; add one, or name it with -e");
    }

    private static Route deployments(String environment) {
        return Route.environment(environment).then("deployments");
    }
}
