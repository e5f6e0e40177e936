package dev.slipway.cli.command;

import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import java.time.temporal.ChronoUnit;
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
            description = "Only this, such as secret.set, or secret for all of its kind.")
    private @Nullable String action;

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            description = "List the newest N. Default: 50.")
    private int limit = 50;

    AuditCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        Route route = Route.of("audit")
                .with("environment", operands(1).stream().findFirst().orElse(null))
                .with("subject", subject)
                .with("action", action);
        return context.showList(
                gateway().list(route, limit),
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
