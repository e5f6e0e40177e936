package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of any deployment of a plan, whether from a file or from a session. */
final class DeployOptions {
    static final String PREPARE_HELP = "Download and verify everywhere, then return. 'slipway approve' switches over.";

    @Option(names = "--dry-run", order = 10, description = "Show what would change, and change nothing.")
    private boolean dryRun;

    @Option(
            names = {"-m", "--message"},
            order = 11,
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    @Option(
            names = "--refresh",
            order = 12,
            description = "Look sources up again, also for VMs and workloads with volumes.")
    private boolean refresh;

    @Option(names = "--purge", order = 13, description = "Delete the volumes that the plan no longer has.")
    private boolean purge;

    @Option(names = "--prepare", order = 14, description = PREPARE_HELP)
    private boolean prepare;

    @Mixin
    private final Confirmation confirmation = new Confirmation();

    /** @param send sends the request to the route that it is given */
    void confirmPurge(Context context, String environment, Route route, Function<Route, Json> send) {
        if (purge) {
            confirmation.requireAfterDryRun(
                    context,
                    "Deploy " + environment + " and purge its unused volumes",
                    environment,
                    () -> send.apply(route.withFlag("dryRun", true)));
        }
    }

    Following applyTo(Following following) {
        return prepare ? following.untilItAwaitsApproval() : following;
    }

    boolean isDryRun() {
        return dryRun;
    }

    Route applyTo(Route route) {
        return route.withFlag("dryRun", dryRun)
                .with("message", message)
                .withFlag("refresh", refresh)
                .withFlag("purge", purge)
                .withFlag("prepare", prepare);
    }
}
