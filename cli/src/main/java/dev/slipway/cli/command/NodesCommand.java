package dev.slipway.cli.command;

import static java.util.stream.Collectors.joining;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "nodes", description = "List the nodes, invite one, or manage one.")
final class NodesCommand extends ClientCommand {

    NodesCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        return list();
    }

    @Command(name = "list", description = "List the nodes, with what is reserved on each.")
    int list() {
        List<Json> nodes = gateway().list(Route.of("nodes"));
        int code = context.showList(
                nodes,
                "No node has registered yet.",
                new Table("NODE", "STATE", "LINK", "ADDRESS", "CPU", "MEMORY", "SEEN", "LABELS").endingInProse(),
                (table, node) -> table.row(
                        node.text("id"),
                        Line.ofState(node.text("state")),
                        link(node),
                        node.text("address"),
                        cpu(node),
                        memory(node),
                        Units.ago(node.time("lastSeenAt")),
                        labels(node)));
        nodes.stream()
                .filter(node -> node.has("warning"))
                .forEach(node -> terminal().note(node.text("id") + ": " + node.text("warning")));
        return code;
    }

    @Command(name = "show", description = "Show one node.")
    int show(@Parameters(paramLabel = "NODE", description = "The node's ID.") String id) {
        return context.show(gateway().get(Route.of("nodes", id)), node -> {
            Table facts = new Table()
                    .fact("Node", Line.of(Style.BOLD, node.text("id")))
                    .fact("State", Line.ofState(node.text("state")))
                    .fact("Link", link(node))
                    .fact("Address", node.text("address"))
                    .fact("Warning", Line.of(Style.WARNING, node.text("warning")))
                    .fact("Last seen", Units.ago(node.time("lastSeenAt")))
                    .fact("Labels", labels(node))
                    .fact("CPU", cpu(node) + " cores reserved")
                    .fact("Memory", memory(node) + " reserved")
                    .fact("Runs", String.join(", ", node.texts("types")));
            node.map("unavailableTypes").forEach((type, why) -> facts.fact("No " + type, why.text()));
            facts.print(terminal());
        });
    }

    @Command(name = "drain", description = "Move off what can move, and place nothing new there.")
    int drain(
            @Parameters(paramLabel = "NODE", description = "The node's ID.") String id,
            @Option(
                            names = "--volumes",
                            description =
                                    "Also move each replica that has volumes, which stops it meanwhile, and wait for that.")
                    boolean volumes) {
        Json drained = gateway().send("PUT", Route.of("nodes", id, "drain").withFlag("volumes", volumes), new byte[0]);
        context.show(drained, node -> {
            terminal()
                    .print("Draining " + id + ": " + node.list("moving").size() + " to move, "
                            + node.list("staying").size()
                            + (volumes ? " that move only with their volumes" : " that cannot"));
            Table table = new Table();
            for (String fate : List.of("moving", "staying")) {
                node.list(fate)
                        .forEach(instance -> table.row(
                                "  " + fate,
                                instance.text("environment"),
                                instance.text("workload") + "/" + instance.number("replica")));
            }
            table.print(terminal());
        });
        List<Json> moves = drained.list("moves");
        moves.stream()
                .filter(move -> move.has("refusal"))
                .forEach(move -> terminal()
                        .note(move.text("environment") + " " + move.text("workload") + " stays: "
                                + move.text("refusal")));
        List<Json> started = moves.stream().filter(move -> move.has("id")).toList();
        return new Following(context).followAll(started).ok() && started.size() == moves.size() ? 0 : 1;
    }

    @Command(name = "undrain", description = "Let a drained node take instances again.")
    int undrain(@Parameters(paramLabel = "NODE", description = "The node's ID.") String id) {
        return context.show(
                gateway().delete(Route.of("nodes", id, "drain")),
                unused -> terminal().print(id + " is no longer draining"));
    }

    @Command(name = "forget", description = "Forget a lost node that will not return.")
    int forget(
            @Parameters(paramLabel = "NODE", description = "The node's ID.") String id,
            @Option(names = "--abandon", description = "Give up its volumes. Their instances start empty elsewhere.")
                    boolean abandon,
            @Mixin Confirmation confirmation) {
        confirmation.require(
                context,
                "Forget " + id + (abandon ? " and give up its volumes" : ""),
                notes -> NodeLosses.print(id, abandon, gateway(), notes));
        return context.show(
                gateway().delete(Route.of("nodes", id).withFlag("abandon", abandon)),
                unused -> terminal().print("Forgot " + id));
    }

    @Command(name = "invite", description = "Print the command with which a machine joins.")
    int invite(
            @Parameters(arity = "0..1", paramLabel = "NAME", description = "The ID that the node will have.") @Nullable
                    String name,
            @Option(
                            names = "--uses",
                            paramLabel = "N",
                            description = "In place of NAME: let N nodes join, which name themselves.")
                    @Nullable
                    Integer uses,
            @Option(
                            names = "--label",
                            paramLabel = "KEY=VALUE",
                            description = "A label that the node gets. May be repeated.")
                    @Nullable
                    Map<String, String> labels,
            @Option(
                            names = "--allow-processes",
                            description = "Let it run processes, which have the rights of its worker.")
                    boolean allowProcesses,
            @Option(
                            names = "--lifetime",
                            paramLabel = "DURATION",
                            description = "How long the invite works, such as 90m or 7d. Default: 1d.")
                    @Nullable
                    String lifetime) {
        if ((name == null) == (uses == null)) {
            throw misuse("give either the node's NAME, or --uses N for a fleet");
        }
        Json created = gateway()
                .post(
                        Route.of("invites"),
                        Json.object()
                                .with("id", name)
                                .with("uses", uses)
                                .with("labels", labels)
                                .with("allowProcesses", allowProcesses)
                                .with("lifetime", lifetime));
        if (!created.has("token")) {
            // Only the first answer to a request has the token, and this is the answer to a retry.
            gateway().delete(Route.of("invites", created.text("inviteId")));
            throw new CommandFailedException(
                    "the answer with the invite was lost, so it has been revoked; create another");
        }
        return context.show(created, invite -> new JoinInstructions(invite).print(terminal()));
    }

    @Command(name = "invites", description = "List the invites that can still be used.")
    int invites() {
        return context.showList(
                gateway().list(Route.of("invites")),
                "No invite is open.",
                new Table("INVITE", "NODE", "USED", "PROCESSES", "EXPIRES", "BY", "LABELS").endingInProse(),
                (table, invite) -> table.row(
                        invite.text("inviteId"),
                        invite.has("id") ? invite.text("id") : "(any)",
                        invite.number("used") + "/" + invite.number("uses"),
                        invite.flag("allowProcesses") ? "yes" : "no",
                        Units.fromNow(invite.time("expiresAt")),
                        invite.text("createdBy"),
                        labels(invite)));
    }

    @Command(name = "uninvite", description = "Revoke an invite. Nodes that have joined with it stay.")
    int uninvite(
            @Parameters(paramLabel = "INVITE_ID|NAME", description = "One invite, or all those for a node's name.")
                    String id) {
        return context.show(
                gateway().delete(Route.of("invites", id)), unused -> terminal().print("Revoked the invite " + id));
    }

    @Command(name = "revoke", description = "Cut a linked node off from gateways, blobs and peers.")
    int revoke(
            @Parameters(paramLabel = "NODE", description = "The node's ID.") String id,
            @Mixin Confirmation confirmation) {
        confirmation.require(
                context, "Revoke the key of " + id, id + " is cut off at once, and needs a new invite to come back.");
        return context.show(
                gateway().delete(Route.of("nodes", id, "credential")),
                unused -> terminal().print("Revoked the key of " + id + ". It needs a new invite to come back."));
    }

    /** Empty for a node that speaks to Kafka itself. */
    private static Line link(Json node) {
        return switch (node.text("credential")) {
            case "" -> Line.EMPTY;
            case "REVOKED" -> Line.of(Style.BAD, "revoked");
            default -> Line.of("linked");
        };
    }

    private static String cpu(Json node) {
        return cores(node.get("allocated")) + "/" + cores(node.get("capacity"));
    }

    private static String cores(Json resources) {
        return BigDecimal.valueOf(resources.decimal("cpu"))
                .setScale(3, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String memory(Json node) {
        return Units.bytesOf(
                node.get("allocated").number("memory"), node.get("capacity").number("memory"));
    }

    private static String labels(Json node) {
        return node.map("labels").entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue().text())
                .collect(joining(", "));
    }
}
