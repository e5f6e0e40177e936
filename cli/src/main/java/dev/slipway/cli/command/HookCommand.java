package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "hook", description = "Let a git host, Jenkins or a registry announce an artifact.")
final class HookCommand extends ClientCommand {

    private static final String NAME = "The name that plans have in 'artifact.follow'.";

    HookCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        throw misuse("expected create, list or revoke");
    }

    @Command(
            name = "create",
            description = "Create a hook, and print its URL and its secret, which is shown only this once.")
    int create(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(
                            names = "--kind",
                            required = true,
                            paramLabel = "KIND",
                            description = "github, gitlab, gerrit, jenkins or registry.")
                    String kind,
            @Option(
                            names = "--file",
                            paramLabel = "PATTERN",
                            description = "For Jenkins: which of a build's files, such as 'shop-*.jar'.")
                    @Nullable
                    String file,
            @Option(
                            names = "--tag",
                            paramLabel = "PATTERN",
                            description = "For a registry: which tags, such as 'v*'. Default: all.")
                    @Nullable
                    String tag) {
        Json created = gateway()
                .post(
                        hooks(name),
                        Json.object().with("kind", kind).with("file", file).with("tag", tag));
        if (!created.has("secret")) {
            // Only the first answer to a request has the secret, and this is the answer to a retry.
            gateway().delete(hooks(name).then(created.text("id")));
            throw new CommandFailedException(
                    "the answer with the secret was lost, so the hook has been revoked; create another");
        }
        return context.show(created, hook -> {
            terminal().print("URL     " + hook.text("url"));
            terminal().print("Secret  " + hook.text("secret"));
            terminal()
                    .note(advice(hook.text("kind")) + "\nThe secret is not shown again. The hook's ID is "
                            + hook.text("id"));
        });
    }

    @Command(name = "list", description = "List an artifact's hooks, without their secrets.")
    int list(@Parameters(paramLabel = "NAME", description = NAME) String name) {
        return context.showList(
                gateway().list(hooks(name)),
                name + " has no hooks.",
                new Table("ID", "KIND", "ONLY", "CREATED", "BY", "ENVIRONMENTS"),
                (table, hook) -> table.row(
                        hook.text("id"),
                        hook.text("kind"),
                        hook.text("file") + hook.text("tag"),
                        Units.ago(hook.time("createdAt")),
                        hook.text("createdBy"),
                        String.join(", ", hook.texts("environments"))));
    }

    @Command(name = "revoke", description = "Revoke a hook on every gateway.")
    int revoke(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Parameters(paramLabel = "ID", description = "As 'hook list' shows it.") String id) {
        return context.show(
                gateway().delete(hooks(name).then(id)), unused -> terminal().print("Revoked hook " + id));
    }

    private static Route hooks(String name) {
        return Route.of("artifacts", name, "hooks");
    }

    private static String advice(String kind) {
        return switch (kind) {
            case "github", "gitlab" -> "Add a webhook for pushes to the repository, with this URL and this secret.";
            case "gerrit" -> "Add a remote with this URL and 'event = ref-updated' to webhooks.config.";
            case "jenkins" -> "Add a JSON endpoint for finalized jobs, with 'slipway:SECRET@' before the URL's host.";
            case "registry" ->
                "Add a notification endpoint with this URL and the header 'Authorization: Bearer SECRET'.";
            default -> "Give both to the sender.";
        };
    }
}
