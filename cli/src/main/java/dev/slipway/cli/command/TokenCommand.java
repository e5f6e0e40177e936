package dev.slipway.cli.command;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "token", description = "Create, list and revoke API tokens. For admins.")
final class TokenCommand extends ClientCommand {

    TokenCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        return list();
    }

    @Command(name = "create", description = "Create a token and print it. It is shown only this once.")
    int create(
            @Parameters(paramLabel = "SUBJECT", description = "Who it is for, as the history will name them.")
                    String subject,
            @Option(
                            names = "--role",
                            required = true,
                            paramLabel = "ROLE",
                            description = "read, announce, deploy or admin.")
                    String role,
            @Option(
                            names = {"-e", "--environment"},
                            paramLabel = "PATTERN",
                            split = ",",
                            description =
                                    "Where it is valid, such as 'shop-*'. May be repeated. Needed for any role but read, which defaults to '*'.")
                    @Nullable
                    List<String> environments) {
        if (environments == null && !role.equalsIgnoreCase("read")) {
            throw misuse("expected -e with the environments that it may change, or -e '*' for all");
        }
        Json request = Json.object()
                .with("subject", subject)
                .with("role", role.toLowerCase(Locale.ROOT))
                .with("environments", environments == null ? List.of("*") : environments);
        Json created = gateway().post(Route.of("tokens"), request);
        if (!created.has("token")) {
            // Only the first answer to a request has the secret, and this is the answer to a retry.
            gateway().delete(Route.of("tokens", created.text("id")));
            throw new CommandFailedException(
                    "the answer with the token was lost, so it has been revoked; create another");
        }
        return context.show(created, token -> {
            terminal().print(token.text("token"));
            terminal().note("Keep it now: it is not shown again. Its ID is " + token.text("id"));
        });
    }

    @Command(name = "list", description = "List the tokens, without their secrets.")
    int list() {
        return context.showList(
                gateway().list(Route.of("tokens")),
                "No tokens have been created.",
                new Table("ID", "SUBJECT", "ROLE", "CREATED", "ENVIRONMENTS"),
                (table, token) -> table.row(
                        token.text("id"),
                        token.text("subject"),
                        token.text("role"),
                        Units.ago(token.time("createdAt")),
                        String.join(", ", token.texts("environments"))));
    }

    @Command(name = "revoke", description = "Revoke a token on every gateway.")
    int revoke(
            @Parameters(paramLabel = "ID", description = "As 'token list' shows it.") String id,
            @Mixin Confirmation confirmation) {
        confirmation.require(context, "Revoke the token " + id, notes -> {
            gateway().list(Route.of("tokens")).stream()
                    .filter(token -> token.text("id").equals(id))
                    .forEach(token -> notes.print("It gives " + token.text("subject") + " the role "
                            + token.text("role") + " in " + String.join(", ", token.texts("environments")) + "."));
            notes.print("Whoever uses it is locked out at once.");
        });
        return context.show(
                gateway().delete(Route.of("tokens", id)), unused -> terminal().print("Revoked token " + id));
    }
}
