package dev.slipway.cli.watch;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What an ended deployment does not say itself. Its outcome stands without this, as for a token that may only announce.
 *
 * @param environment as it is now
 * @param keptVersion whether the deployment's version is known to be an earlier deployment's
 */
public record Aftermath(Optional<Json> environment, boolean keptVersion) {

    public static final Aftermath UNKNOWN = new Aftermath(Optional.empty(), false);

    /** These do their work without a new version, or always make one. */
    private static final Set<String> NOT_JUDGED_BY_VERSION = Set.of("DELETE", "RESTART", "TRANSFER", "ROLLBACK");

    public static Aftermath of(Deployment ended, Gateway gateway) {
        boolean succeeded = ended.state().equals("SUCCEEDED");
        if (!succeeded && !ended.json().text("rollback").equals("NOT_NEEDED")) {
            return UNKNOWN;
        }
        Route route = Route.environment(ended.environment());
        Optional<Json> environment = read(gateway, route);
        boolean keptVersion = succeeded
                && !NOT_JUDGED_BY_VERSION.contains(ended.kind())
                && read(
                                gateway,
                                route.then(
                                        "versions", Long.toString(ended.json().number("version"))))
                        .filter(version -> version.has("deploymentId")
                                && !version.text("deploymentId").equals(ended.id()))
                        .isPresent();
        return new Aftermath(environment, keptVersion);
    }

    List<Json> routes() {
        return environment.map(found -> found.list("routes")).orElse(List.of());
    }

    /** The workloads that take traffic now, if that is known. */
    Optional<List<String>> serving() {
        return environment.map(found -> found.list("instances").stream()
                .filter(instance -> instance.flag("serving"))
                .map(instance -> instance.text("workload"))
                .distinct()
                .sorted()
                .toList());
    }

    private static Optional<Json> read(Gateway gateway, Route route) {
        try {
            return Optional.of(gateway.withPatience(Duration.ZERO).get(route));
        } catch (CommandFailedException e) {
            return Optional.empty();
        }
    }
}
