package dev.slipway.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Gateway;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.command.SecretOperands.Operands;
import dev.slipway.cli.document.EnvFile;
import dev.slipway.cli.document.SecretRules;
import dev.slipway.cli.terminal.Input;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Style;
import dev.slipway.cli.terminal.Table;
import dev.slipway.cli.terminal.Units;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "secret", description = "Set, list and remove the secrets of an environment.")
final class SecretCommand extends ClientCommand {

    private static final String RESTART_HELP = "Restart the workloads that have an old value, one after the other.";
    private static final int MOST_FILE_BYTES = 1 << 20;

    SecretCommand(Context context) {
        super(context);
    }

    @Override
    public Integer call() {
        throw misuse("expected set, list, remove, import or rotate-key");
    }

    @Command(
            name = "set",
            customSynopsis = "slipway secret set [OPTIONS] ENV NAME",
            description = "Set a secret from a prompt or from standard input.")
    int set(@Mixin SecretOperands given, @Option(names = "--restart", description = RESTART_HELP) boolean restart) {
        Operands operands = given.withName();
        Route route = secrets(operands.environment()).then(operands.subject());
        // Nobody should type a value only to learn that there is no gateway to take it.
        Gateway gateway = gateway();
        byte[] value = context.readSecret("Value of " + operands.subject() + ": ", SecretRules.MOST_BYTES);
        if (new String(value, UTF_8).matches("\uFEFF?(\\r?\\n)?")) {
            throw new CommandFailedException("expected a value at the prompt or on standard input, and found none");
        }
        Json secret = gateway.putText(route, value);
        tellVersion(secret);
        return new OutdatedWorkloads(context, operands.environment(), List.of(secret)).report(secret, restart);
    }

    @Command(
            name = "import",
            customSynopsis = "slipway secret import [OPTIONS] ENV FILE",
            description = "Set a secret for each variable of a .env file; - is standard input.")
    int importFile(
            @Mixin SecretOperands given, @Option(names = "--restart", description = RESTART_HELP) boolean restart) {
        Operands operands = given.withFile();
        Route route = secrets(operands.environment());
        Map<String, String> values = valuesIn(operands.subject());
        List<Json> set = new ArrayList<>();
        for (Map.Entry<String, String> entry : values.entrySet()) {
            try {
                Json secret = gateway().putText(route.then(entry.getKey()), SecretRules.body(entry.getValue()));
                set.add(secret);
                tellVersion(secret);
            } catch (CommandFailedException e) {
                if (!set.isEmpty()) {
                    terminal()
                            .note("Stopped at " + entry.getKey() + ", with " + set.size() + " of " + values.size()
                                    + " set. It is safe to import the file again.");
                }
                throw e;
            }
        }
        return new OutdatedWorkloads(context, operands.environment(), set)
                .report(Json.object().with("items", set), restart);
    }

    @Command(
            name = "list",
            customSynopsis = "slipway secret list [OPTIONS] [ENV]",
            description = "List the secrets and who uses them, without their values.")
    int list(@Mixin SecretOperands given) {
        String environment = given.environmentAlone().orElseGet(this::onlyEnvironment);
        return context.showList(
                gateway().list(secrets(environment)),
                environment + " has no secrets.",
                new Table("SECRET", "VERSION", "SET", "BY", "USED BY", "OUTDATED"),
                (table, secret) -> table.row(
                        secret.text("name"),
                        secret.number("version"),
                        Units.ago(secret.time("updatedAt")),
                        secret.text("updatedBy"),
                        String.join(", ", secret.texts("users")),
                        Line.of(Style.WARNING, String.join(", ", secret.texts("outdated")))));
    }

    @Command(
            name = "remove",
            customSynopsis = "slipway secret remove [OPTIONS] ENV NAME",
            description = "Remove a secret. Instances that have it keep it.")
    int remove(@Mixin SecretOperands given, @Mixin Confirmation confirmation) {
        Operands operands = given.withName();
        String name = operands.subject();
        Route route = secrets(operands.environment());
        List<String> users = gateway().list(route).stream()
                .filter(secret -> secret.text("name").equals(name))
                .flatMap(secret -> secret.texts("users").stream())
                .toList();
        confirmation.require(
                context,
                "Remove the secret " + name + " from " + operands.environment(),
                "Its value cannot be brought back. "
                        + (users.isEmpty()
                                ? "No workload names it."
                                : "It is named by " + String.join(", ", users) + "."));
        gateway().delete(route.then(name));
        return context.show(Json.object().with("name", name).with("users", users), unused -> {
            terminal().print("Removed " + name);
            if (!users.isEmpty()) {
                terminal().print("Still named by: " + String.join(", ", users));
                terminal().note("Instances that have it keep it. Set it again, or take it out of the plan.");
            }
        });
    }

    @Command(name = "rotate-key", description = "Seal all secrets with a new key. For admins.")
    int rotateKey() {
        Json rotation = gateway().post(Route.of("secrets", "rotate-key"));
        context.show(
                rotation,
                unused -> terminal()
                        .print("Sealed " + Units.count(rotation.number("resealed"), "secret") + " with key "
                                + rotation.number("key")));
        List<String> unreadable = rotation.texts("unreadable");
        if (unreadable.isEmpty()) {
            return 0;
        }
        terminal()
                .note("slipway: the key of these secrets is lost, so set them again: " + String.join(", ", unreadable));
        return 1;
    }

    /** Throws unless the whole file is sound. */
    private Map<String, String> valuesIn(String path) {
        String label = path.equals("-") ? "<stdin>" : path;
        EnvFile file = EnvFile.parse(read(path, label));
        Function<EnvFile.Remark, String> placed = remark -> label + ":" + remark.line() + ": " + remark.message();
        if (!file.faults().isEmpty()) {
            throw new CommandFailedException("nothing was set, since " + label + " has "
                    + Units.count(file.faults().size(), "fault") + ":\n  "
                    + String.join("\n  ", file.faults().stream().map(placed).toList()));
        }
        file.notes().stream().map(placed).forEach(terminal()::note);
        if (file.values().isEmpty() && file.notes().isEmpty()) {
            throw new CommandFailedException("found no NAME=VALUE in " + label);
        }
        return file.values();
    }

    private byte[] read(String path, String label) {
        try {
            if (path.equals("-")) {
                return context.input().read(MOST_FILE_BYTES);
            }
            try (InputStream in = Files.newInputStream(Path.of(path))) {
                return Input.piped(in).read(MOST_FILE_BYTES);
            }
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(label, e);
        }
    }

    private void tellVersion(Json secret) {
        if (!context.wantsJson()) {
            terminal().print(secret.text("name") + " is at version " + secret.number("version"));
        }
    }

    private static Route secrets(String environment) {
        return Route.environment(environment).then("secrets");
    }
}
