package dev.slipway.cli.command;

import dev.slipway.cli.api.Route;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "destroy",
        customSynopsis = "slipway destroy [OPTIONS] ENV",
        description = "Stop everything in an environment, and delete it.")
final class DestroyCommand extends EnvironmentCommand {

    @Option(names = "--dry-run", description = "Show what would change and what would be deleted, and change nothing.")
    private boolean dryRun;

    @Option(names = "--purge", description = "Delete its volumes, disks and stacks too. That cannot be undone.")
    private boolean purge;

    @Option(names = "--abandon", description = "Do not wait for lost nodes.")
    private boolean abandon;

    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    @Mixin
    private final Confirmation confirmation = new Confirmation();

    @Mixin
    private final Following following;

    DestroyCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        String environment = named(operands(1));
        Route route = Route.environment(environment)
                .withFlag("dryRun", dryRun)
                .withFlag("purge", purge)
                .withFlag("abandon", abandon)
                .with("message", message);
        if (dryRun) {
            return context.show(gateway().delete(route), preview -> Diff.print(environment, preview, terminal()));
        }
        confirmation.requireAfterDryRun(
                context,
                "Destroy " + environment + (purge ? " with its volumes" : "")
                        + (abandon ? ", without waiting for lost nodes," : ""),
                environment,
                () -> gateway().delete(route.withFlag("dryRun", true)));
        return following.start(environment, () -> gateway().delete(route));
    }
}
