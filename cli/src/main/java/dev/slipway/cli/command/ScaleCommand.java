package dev.slipway.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "scale",
        customSynopsis = "slipway scale [OPTIONS] ENV WORKLOAD REPLICAS",
        description = {
            "Set a service's replicas, 0 included, and touch nothing else.",
            "It lasts until the plan's own 'replicas' changes."
        })
final class ScaleCommand extends WorkloadCommand {
    @Option(
            names = {"-m", "--message"},
            paramLabel = "TEXT",
            description = "Say why, for the history.")
    private @Nullable String message;

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    private boolean dryRun;

    @Mixin
    private final Following following;

    ScaleCommand(Context context) {
        super(context);
        following = new Following(context);
    }

    @Override
    public Integer call() {
        Subject subject = subject(1);
        if (subject.rest().isEmpty() || !subject.rest().get(0).matches("\\d{1,18}")) {
            throw misuse("expected the number of replicas after the workload");
        }
        Route route = subject.route("scale").withFlag("dryRun", dryRun).with("message", message);
        byte[] body = Json.object()
                .with("replicas", Long.valueOf(subject.rest().get(0)))
                .toCompactText()
                .getBytes(UTF_8);
        return dryRun
                ? context.show(
                        gateway().send("PUT", route, body),
                        preview -> Diff.print(subject.environment(), preview, terminal()))
                : following.start(subject.environment(), () -> gateway().send("PUT", route, body));
    }
}
