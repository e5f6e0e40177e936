package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        customSynopsis = "slipway audit [OPTIONS] [ENV]",
        description = "List who has changed what, newest first.")
final class AuditCommand extends EnvironmentCommand {
    @Option(names = "--by", paramLabel = "SUBJECT", description = "Only what this subject did.")
    private @Nullable String subject;

    @Option(
            names = "--action",
            paramLabel = "ACTION",
            description = "Only this, such as secret.set, or all with one word, such as secret.")
    private @Nullable String action;

    @Option(
            names = {"-n", "--limit"},
            converter = LimitConverter.class,
            paramLabel = "N",
            description = "List the newest N. Default: 50.")
    private int limit = 50;

    AuditCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        String environment = operands(1).stream().findFirst().orElse(null);
        Route route = Route.of("audit")
                .with("environment", environment)
                .with("subject", subject)
                .with("action", action);
        List<Json> entries = gateway().list(route, limit);
        if (entries.isEmpty() && environment != null) {
            // A list is merely empty for a misspelt name, whereas this fails.
            gateway().get(Route.environment(environment));
        }
        return context.showList(
                entries,
                "Nothing like that is recorded.",
                new Table("TIME", "BY", "ACTION", "ENVIRONMENT", "TARGET", "DETAIL").endingInProse(),
                (table, entry) -> table.row(
                        entry.time("time")
                                .map(time ->
                                        time.truncatedTo(ChronoUnit.SECONDS).toString())
                                .orElse(""),
                        entry.text("subject"),
                        entry.text("action"),
                        entry.text("environment"),
                        entry.text("target"),
                        entry.text("detail")));
    }
}
