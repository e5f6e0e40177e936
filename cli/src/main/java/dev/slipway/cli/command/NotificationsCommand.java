package dev.slipway.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "notifications", description = "Have a URL or a Slack channel told of what happens.")
final class NotificationsCommand extends ClientCommand {
    private static final String ID_HELP = "As 'notifications list' shows it.";
    private static final List<String> USUAL_EVENTS = List.of(
            "deployment.failed",
            "deployment.awaiting",
            "environment.degraded",
            "environment.recovered",
            "node.lost",
            "node.recovered",
            "run.failed");

    NotificationsCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        return list();
    }

    @Command(name = "add", description = "Add a receiver, and print its signing secret. It is shown only this once.")
    int add(
            @Parameters(paramLabel = "URL", description = "Where to post.") String url,
            @Option(
                            names = "--event",
                            paramLabel = "EVENT",
                            split = ",",
                            description =
                                    "Such as run.failed. May be repeated. Default: failures, recoveries and waits for approval.")
                    @Nullable
                    List<String> events,
            @Option(
                            names = {"-e", "--environment"},
                            paramLabel = "PATTERN",
                            split = ",",
                            description = "Such as 'shop-*'. May be repeated. Default: those of the token.")
                    @Nullable
                    List<String> environments,
            @Option(
                            names = "--format",
                            paramLabel = "FORMAT",
                            description = "json or slack. Default: slack for hooks.slack.com.")
                    @Nullable
                    String format) {
        Json request = Json.object()
                .with("url", url)
                .with("events", requireNonNullElse(events, USUAL_EVENTS))
                .with("environments", environments)
                .with("format", format);
        return context.show(gateway().post(Route.of("notifications"), request), receiver -> {
            terminal().print(receiver.text("secret"));
            terminal()
                    .note("Keep this signing secret now: it is not shown again. To try the receiver: "
                            + context.commandLine("notifications test " + receiver.text("id")));
        });
    }

    @Command(name = "list", description = "List the receivers.")
    int list() {
        return context.showList(
                gateway().list(Route.of("notifications")),
                "Nobody is told of anything yet.",
                new Table("ID", "TO", "FORMAT", "BY", "ENVIRONMENTS", "EVENTS").endingInProse(),
                (table, receiver) -> table.row(
                        receiver.text("id"),
                        receiver.text("origin"),
                        receiver.text("format"),
                        Line.of(receiver.text("createdBy"))
                                .add(Style.BAD, receiver.flag("active") ? "" : " (revoked, so it is off)"),
                        String.join(", ", receiver.texts("environments")),
                        String.join(", ", receiver.texts("events"))));
    }

    @Command(name = "test", description = "Send a receiver a test event.")
    int test(@Parameters(paramLabel = "ID", description = ID_HELP) String id) {
        return queued(id, gateway().post(Route.of("notifications", id, "test")));
    }

    @Command(name = "deliveries", description = "List a receiver's deliveries, newest first.")
    int deliveries(
            @Parameters(paramLabel = "ID", description = ID_HELP) String id,
            @Option(
                            names = {"-n", "--limit"},
                            converter = LimitConverter.class,
                            paramLabel = "N",
                            defaultValue = "20",
                            description = "List the newest N. Default: 20.")
                    int limit) {
        return context.showList(
                gateway().list(Route.of("notifications", id, "deliveries"), limit),
                "Nothing has been sent there yet.",
                new Table("DELIVERY", "WHEN", "EVENT", "ENVIRONMENT", "STATE", "TRIES", "NEXT", "RESULT")
                        .endingInProse(),
                (table, delivery) -> table.row(
                        delivery.text("id"),
                        Units.ago(delivery.time("createdAt")),
                        delivery.text("event"),
                        delivery.text("environment"),
                        Line.ofState(delivery.text("state")),
                        delivery.number("attempts"),
                        Units.fromNow(delivery.time("nextAt")),
                        delivery.text("result")));
    }

    @Command(name = "resend", description = "Send a delivery again.")
    int resend(
            @Parameters(paramLabel = "ID", description = ID_HELP) String id,
            @Parameters(paramLabel = "DELIVERY", description = "As 'notifications deliveries' shows it.")
                    String delivery) {
        return queued(id, gateway().post(Route.of("notifications", id, "deliveries", delivery, "resend")));
    }

    @Command(name = "remove", description = "Remove a receiver, with its deliveries.")
    int remove(@Parameters(paramLabel = "ID", description = ID_HELP) String id, @Mixin Confirmation confirmation) {
        confirmation.require(
                context,
                "Remove the receiver " + id,
                "Its deliveries go with it, also those that have not been sent yet.");
        return context.show(
                gateway().delete(Route.of("notifications", id)),
                unused -> terminal().print("Removed the receiver " + id));
    }

    private int queued(String id, Json delivery) {
        return context.show(
                delivery,
                unused -> terminal()
                        .print("It is on its way. To see what comes of it: "
                                + context.commandLine("notifications deliveries " + id)));
    }
}
