package dev.slipway.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.api.CommandFailedException;
import dev.slipway.cli.api.Connection;
import dev.slipway.cli.api.GatewayUrl;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.api.Logins;
import dev.slipway.cli.api.RefusedException;
import dev.slipway.cli.api.Route;
import dev.slipway.cli.terminal.Table;
import dev.slipway.trust.Pin;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "login",
        customSynopsis = "slipway login [OPTIONS] [NAME [URL]]",
        description = {
            "Keep a gateway and a token under a name, or switch to one.",
            "With NAME and URL, it asks for the token or reads it from standard input. With NAME alone, it makes that login the current one. With neither, it lists them."
        })
final class LoginCommand extends ClientCommand {

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,62}");
    private static final int MOST_TOKEN_BYTES = 64 << 10;

    @Option(
            names = "--pin",
            paramLabel = "PIN",
            description = "Trust the gateway by this pin alone, as 'slipway up --expose' prints it.")
    private @Nullable String pin;

    @Parameters(hidden = true)
    private List<String> operands = new ArrayList<>();

    LoginCommand(Context context) {
        super(context);
    }

    /** No operand that is refused is repeated, since it may be a token. */
    @Override
    public Integer call() {
        if (operands.size() > 2) {
            throw misuse("a token is never an argument; type it at the prompt, or give it on standard input");
        }
        if (pin != null && operands.size() < 2) {
            throw misuse("--pin needs a NAME and a URL");
        }
        if (operands.isEmpty()) {
            return list();
        }
        String name = operands.get(0);
        if (!NAME.matcher(name).matches()) {
            throw misuse(
                    "expected a name for the login, such as prod, before the URL: up to 63 letters, digits and . _ -");
        }
        return operands.size() == 1 ? switchTo(name) : add(name, operands.get(1));
    }

    private int list() {
        Logins logins = context.lookup().loginFile().read();
        int code = context.showList(
                logins.byName().keySet().stream()
                        .map(name -> json(logins, name))
                        .toList(),
                "No logins. Add one with 'slipway login NAME URL'.",
                new Table("", "LOGIN", "URL", "PIN"),
                (table, login) -> table.row(
                        login.flag("current") ? "*" : "", login.text("name"), login.text("url"), login.text("pin")));
        if (logins.current() != null) {
            warnIfOverridden();
        }
        return code;
    }

    private int switchTo(String name) {
        Logins logins = context.lookup().loginFile().update(known -> known.switchedTo(name));
        int code = context.show(
                json(logins, name),
                login -> terminal().print("Commands now go to " + name + " at " + login.text("url")));
        warnIfOverridden();
        return code;
    }

    private int add(String name, String address) {
        GatewayUrl url = GatewayUrl.parse(address).orElseThrow(() -> misuse(GatewayUrl.EXPECTED));
        Pin trusted = pin == null ? null : Pin.parse(pin).orElseThrow(() -> misuse("expected a pin of 64 hex digits"));
        if (trusted != null && !url.isHttps()) {
            throw misuse("a pin needs a URL with https");
        }
        if (!url.isHttps() && !url.isLoopback()) {
            terminal().note("This URL has no TLS, so the token crosses the network in the clear.");
        }
        Connection connection = new Connection(url, trusted, readToken(url), name);
        Json caller = whoAmI(connection);
        Logins logins = context.lookup()
                .loginFile()
                .update(known -> known.with(name, connection).switchedTo(name));
        int code = context.show(
                json(logins, name).with("subject", caller.text("subject")).with("role", caller.text("role")),
                login -> terminal()
                        .print("Logged in as " + login.text("subject") + ", with the role " + login.text("role")
                                + ". Commands now go to " + name + " at " + url));
        warnIfOverridden();
        return code;
    }

    private String readToken(GatewayUrl url) {
        String token = new String(context.readSecret("Token for " + url + ": ", MOST_TOKEN_BYTES), UTF_8)
                .replaceFirst("\\A\uFEFF", "")
                .strip();
        if (!Connection.isToken(token)) {
            throw new CommandFailedException(
                    token.isEmpty()
                            ? "expected a token at the prompt or on standard input, and found none"
                            : "the token holds a space or a character that no token has");
        }
        return token;
    }

    private Json whoAmI(Connection connection) {
        try {
            Json caller = context.connect(connection).get(Route.of("whoami"));
            if (!caller.has("subject")) {
                throw new CommandFailedException(
                        connection.url() + " does not say whose token it is; is that a Slipway gateway?");
            }
            return caller;
        } catch (RefusedException e) {
            throw e.status() == HttpURLConnection.HTTP_UNAUTHORIZED
                    ? e.reworded("the gateway does not accept that token, so nothing was stored")
                    : e;
        }
    }

    private void warnIfOverridden() {
        context.lookup()
                .overridingVariable()
                .ifPresent(variable -> terminal().note(variable + " is set, and counts before the current login."));
    }

    private static Json json(Logins logins, String name) {
        Connection login = logins.get(name);
        return Json.object()
                .with("name", name)
                .with("url", login.url().text())
                .with("pin", login.pin() == null ? null : login.pin().hex())
                .with("current", name.equals(logins.current()));
    }
}
