package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
                            names = "--job",
                            paramLabel = "URL",
                            description =
                                    "For Jenkins: the one job whose builds count. Default: the job that the plan's URL is from.")
                    @Nullable
                    String job,
            @Option(
                            names = "--branch",
                            paramLabel = "PATTERN",
                            description =
                                    "For Jenkins: which branch, or which job's name if a build reports none. Default: main, master, or a reported branch that the job is named after.")
                    @Nullable
                    String branch,
            @Option(
                            names = "--file",
                            paramLabel = "PATTERN",
                            description = "For Jenkins: which of a build's files, such as 'shop-*.jar'.")
                    @Nullable
                    String file,
            @Option(
                            names = "--tag",
                            paramLabel = "PATTERN",
                            description =
                                    "For a registry: which tags, such as 'v*'. Default: the tag that the plan names.")
                    @Nullable
                    String tag) {
        Json created = gateway()
                .post(
                        hooks(name),
                        Json.object()
                                .with("kind", kind)
                                .with("job", job)
                                .with("branch", branch)
                                .with("file", file)
                                .with("tag", tag));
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
            if (hook.has("expiresAt")) {
                terminal()
                        .note(
                                "It ends at " + hook.text("expiresAt")
                                        + ", with the JWT or the sign-in that made it. For one that lasts, use a token from 'slipway token create'.");
            }
        });
    }

    @Command(
            name = "list",
            description = "List an artifact's hooks, or those that reach an environment, without their secrets.")
    int list(
            @Parameters(paramLabel = "NAME", arity = "0..1", description = NAME) @Nullable String name,
            @Option(
                            names = {"-e", "--environment"},
                            paramLabel = "ENV",
                            description = "In place of NAME.")
                    @Nullable
                    String environment) {
        return context.showList(
                gateway().list(hooks(name, environment)),
                (name == null ? environment : name) + " has no hooks.",
                new Table("ID", "ARTIFACT", "KIND", "ONLY", "CREATED", "BY", "ENDS", "ENVIRONMENTS"),
                (table, hook) -> table.row(
                        hook.text("id"),
                        hook.text("artifact"),
                        hook.text("kind"),
                        Stream.of("job", "branch", "file", "tag")
                                .filter(hook::has)
                                .map(hook::text)
                                .collect(Collectors.joining(" ")),
                        Units.ago(hook.time("createdAt")),
                        hook.text("createdBy"),
                        hook.text("expiresAt"),
                        String.join(", ", hook.texts("environments"))
                                + (hook.texts("revokedFor").isEmpty()
                                        ? ""
                                        : " except " + String.join(", ", hook.texts("revokedFor")))));
    }

    @Command(name = "revoke", description = "Revoke a hook for the environments that your token has.")
    int revoke(
            @Parameters(
                            paramLabel = "[NAME] ID",
                            arity = "1..2",
                            hideParamSyntax = true,
                            description = "The artifact, and the ID that 'hook list' shows.")
                    List<String> words,
            @Option(
                            names = {"-e", "--environment"},
                            paramLabel = "ENV",
                            description = "In place of NAME: for this environment alone.")
                    @Nullable
                    String environment,
            @Mixin Confirmation confirmation) {
        String id = words.get(words.size() - 1);
        Route hook = hooks(words.size() == 2 ? words.get(0) : null, environment).then(id);
        String scope = environment == null ? "all your environments" : environment;
        confirmation.require(
                context,
                "Revoke the hook " + id,
                "Its deliveries no longer deploy " + scope + ". A new hook has another URL and secret.");
        return context.show(gateway().delete(hook), unused -> terminal().print("Revoked hook " + id + " for " + scope));
    }

    private Route hooks(@Nullable String name, @Nullable String environment) {
        if (name != null && environment == null) {
            return hooks(name);
        }
        if (name == null && environment != null) {
            return Route.of("environments", environment, "hooks");
        }
        throw misuse("expected either an artifact's NAME or -e ENV");
    }

    private static Route hooks(String name) {
        return Route.of("artifacts", name, "hooks");
    }

    private static String advice(String kind) {
        return switch (kind) {
            case "github", "gitlab" -> "Add a webhook for pushes to the repository, with this URL and this secret.";
            case "gerrit" -> "Add a remote with this URL and 'event = ref-updated' to webhooks.config.";
            case "jenkins" ->
                "Put 'slipway:SECRET@' before the URL's host, and store that in Jenkins as a secret text."
                        + " Add a JSON endpoint for finalized jobs, with 'Credentials Store' as its URL's source.";
            case "registry" ->
                "Add a notification endpoint with this URL and the header 'Authorization: Bearer SECRET'.";
            default -> "Give both to the sender.";
        };
    }
}
