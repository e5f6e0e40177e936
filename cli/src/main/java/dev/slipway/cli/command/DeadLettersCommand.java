package dev.slipway.cli.command;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "dead-letters",
        description = "List the records that the orchestrator could not read or apply. For admins.")
final class DeadLettersCommand extends ClientCommand {

    @Parameters(
            arity = "0..1",
            paramLabel = "ID",
            description = "Show this one. With --json that includes its value, which may hold a plan.")
    @Nullable
    String id;

    @Option(
            names = "--limit",
            converter = LimitConverter.class,
            paramLabel = "N",
            description = "How many to list, newest first. Default: 20.")
    int limit = 20;

    DeadLettersCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        if (id != null) {
            return context.show(gateway().get(Route.of("dead-letters", id)), this::describe);
        }
        return context.showList(
                gateway().list(Route.of("dead-letters"), limit),
                "There are no dead letters.",
                new Table("ID", "WHEN", "FROM", "KEY", "REASON").endingInProse(),
                (table, letter) -> table.row(
                        letter.number("id"),
                        Units.ago(letter.time("time")),
                        origin(letter),
                        letter.text("key"),
                        letter.text("reason")));
    }

    private void describe(Json letter) {
        new Table()
                .fact("Time", letter.text("time"))
                .fact("From", origin(letter))
                .fact("Key", letter.text("key"))
                .fact("Value", Units.bytes(letter.number("bytes")))
                .fact("Reason", letter.text("reason"))
                .print(terminal());
    }

    private static String origin(Json letter) {
        String partition = letter.text("topic") + "/" + letter.number("partition");
        return letter.number("offset") < 0 ? partition : partition + "@" + letter.number("offset");
    }
}
