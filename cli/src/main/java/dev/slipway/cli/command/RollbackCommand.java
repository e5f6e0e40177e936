package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rollback",
        customSynopsis = "slipway rollback [OPTIONS] ENV [VERSION]",
        description = {
            "Deploy an earlier version again, as a new one.",
            "Without VERSION, that is the one before the current.",
            "Announcements are then held, until a newer build comes or 'slipway resume'."
        })
final class RollbackCommand extends EnvironmentCommand {

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    @Option(names = "--dry-run", description = "Show what would change and what would be deleted, and change nothing.")
    private boolean dryRun;

    @Option(names = "--purge", description = "Delete the volumes that that version does not have.")
    private boolean purge;

    @Option(
            names = "--run-jobs",
            description = "Run that version's jobs again, where they differ from the current ones.")
    private boolean runJobs;

    @Option(names = "--base-version", paramLabel = "N", description = DeployCommand.BASE_VERSION_HELP)
    private @Nullable Long baseVersion;

    @Mixin
    private final Confirmation confirmation = new Confirmation();

    @Mixin
    private final Following following;

    RollbackCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        List<String> operands = operands(2);
        String environment = named(operands);
        boolean named = operands.size() == 2;
        long version = named ? versionNumber(operands.get(1)) : previousVersion(environment);
        // "The one before the current" is another version once somebody else has deployed.
        Long base = named || baseVersion != null ? baseVersion : Long.valueOf(version + 1);
        Route route = Route.environment(environment)
                .then("rollback")
                .withFlag("dryRun", dryRun)
                .withFlag("purge", purge)
                .with("baseVersion", base)
                .with("message", Objects.requireNonNullElse(message, "Back to version " + version));
        // Left out unless it is set, because a gateway of 0.1.0 refuses the key.
        Json body = Json.object().with("version", version).with("runJobs", runJobs ? true : null);
        if (dryRun) {
            return context.show(gateway().post(route, body), preview -> Diff.print(environment, preview, terminal()));
        }
        if (purge) {
            confirmation.requireAfterDryRun(
                    context,
                    "Roll " + environment + " back and purge its unused volumes",
                    environment,
                    () -> gateway().post(route.withFlag("dryRun", true), body));
        }
        return following.start(environment, () -> gateway().post(route, body));
    }

    private long previousVersion(String environment) {
        long current = gateway().get(Route.environment(environment)).number("version");
        if (current < 2) {
            throw new CommandFailedException(environment + " is at version " + current + ", so it has no earlier one");
        }
        terminal().note("Going back from version " + current + " to the plan of version " + (current - 1));
        return current - 1;
    }
}
