package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command about one environment, which is named by its first argument or by {@code -e}. */
abstract class EnvironmentCommand extends ClientCommand {

    @Option(
            names = {"-e", "--environment"},
            paramLabel = "ENV",
            description = "The environment, in place of the argument.")
    private @Nullable String environment;

    @Parameters(hidden = true)
    private List<String> arguments = new ArrayList<>();

    EnvironmentCommand(Context context) {
        super(context);
    }

    /** The environment and what follows it, as far as they were given. */
    List<String> operands(int most) {
        List<String> operands = Stream.concat(Stream.ofNullable(environment), arguments.stream())
                .toList();
        if (operands.size() > most) {
            throw misuse("did not expect '" + operands.get(most) + "'");
        }
        return operands;
    }

    /** A command that changes something never guesses its environment. */
    String named(List<String> operands) {
        return operands.stream().findFirst().orElseThrow(() -> misuse("name the environment"));
    }

    String namedOrOnly(List<String> operands) {
        return operands.isEmpty() ? onlyEnvironment() : operands.get(0);
    }

    long versionNumber(String text) {
        if (!text.matches("[vV]?\\d{1,18}")) {
            throw misuse("expected a version number, found '" + text + "'");
        }
        return Long.parseLong(text.replaceFirst("[vV]", ""));
    }

    /** Tells whether a word names an environment or a deployment, and fetches it. */
    Target target(String nameOrId) {
        RefusedException forbidden = null;
        try {
            Optional<Json> found = gateway().find(Route.environment(nameOrId));
            if (found.isPresent()) {
                return new Target(false, found.get());
            }
        } catch (RefusedException e) {
            // An ID need not be a valid name, nor one that the token may see.
            if (e.status() == HttpURLConnection.HTTP_UNAUTHORIZED || e.status() >= 500 || e.isPassing()) {
                throw e;
            }
            forbidden = e.status() == HttpURLConnection.HTTP_FORBIDDEN ? e : null;
        }
        Optional<Json> deployment = gateway().find(Route.deployment(nameOrId));
        if (deployment.isPresent()) {
            return new Target(true, deployment.get());
        }
        throw forbidden != null
                ? forbidden
                : new CommandFailedException("there is no environment or deployment '" + nameOrId + "'");
    }

    /** The deployment with this ID, or else the environment's oldest that has not ended, or else its newest. */
    Deployment deployment(String nameOrId) {
        Target target = target(nameOrId);
        if (target.isDeployment()) {
            return new Deployment(target.json());
        }
        List<Deployment> newestFirst =
                gateway().list(Route.of("deployments").with("environment", nameOrId), 200).stream()
                        .map(Deployment::new)
                        .toList();
        return newestFirst.stream()
                .filter(deployment -> !deployment.hasEnded())
                .reduce((newer, older) -> older)
                .or(() -> newestFirst.stream().findFirst())
                .orElseThrow(() -> new CommandFailedException(nameOrId + " has had no deployment"));
    }

    /** The run with this ID, if the word is one. */
    Optional<Json> run(String nameOrId) {
        return nameOrId.matches("[0-9a-f]{20}") ? gateway().find(Route.of("runs", nameOrId)) : Optional.empty();
    }

    record Target(boolean isDeployment, Json json) {}
}
