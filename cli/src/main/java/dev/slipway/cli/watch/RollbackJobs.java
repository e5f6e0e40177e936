package dev.slipway.cli.watch;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Terminal;
import java.util.List;

/** Tells what a rollback leaves as it is, from its status or its preview. */
public final class RollbackJobs {

    private RollbackJobs() {}

    public static void print(Json rollback, Terminal terminal) {
        List<String> skipped = rollback.texts("skippedJobs");
        if (!skipped.isEmpty()) {
            terminal.print("Jobs that are not run again, without --run-jobs: " + String.join(", ", skipped));
        }
        List<String> notUndone = rollback.texts("jobsNotUndone");
        if (!notUndone.isEmpty()) {
            terminal.print(Line.of(Style.WARNING, "Jobs whose effects stay: " + String.join(", ", notUndone)));
        }
    }
}
