package dev.slipway.cli.api;

import dev.slipway.trust.Pin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the gateway. A token from a folder or a login never goes to any address but the one stored with it. */
public final class ConnectionLookup {

    private static final String URL_VARIABLE = "SLIPWAY_URL";
    private static final String LOGIN_VARIABLE = "SLIPWAY_LOGIN";
    private static final String DATA_VARIABLE = "SLIPWAY_DATA";

    private final Map<String, String> environment;

    public ConnectionLookup(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Options come first, then variables, then the current login, then the default data folder. */
    public Connection find(@Nullable Path data, @Nullable String login) {
        if (data != null) {
            return read(data);
        }
        if (login != null) {
            return loginFile().read().get(login);
        }
        Optional<String> token = setting("SLIPWAY_TOKEN").map(ConnectionLookup::checkedToken);
        Optional<String> url = setting(URL_VARIABLE);
        if (url.isPresent()) {
            return fromVariables(
                    url.get(),
                    token.orElseThrow(
                            () -> new CommandFailedException("SLIPWAY_URL is set, but SLIPWAY_TOKEN is not")));
        }
        Connection stored = setting(LOGIN_VARIABLE)
                .map(name -> loginFile().read().get(name))
                .or(() -> setting(DATA_VARIABLE).map(folder -> read(Path.of(folder))))
                .or(() -> loginFile().read().currentConnection())
                .orElseGet(() -> read(ownFolder("XDG_DATA_HOME", ".local/share")));
        return token.map(own -> new Connection(stored.url(), stored.pin(), own, null))
                .orElse(stored);
    }

    public LoginFile loginFile() {
        return new LoginFile(ownFolder("XDG_CONFIG_HOME", ".config").resolve("logins.json"));
    }

    /** The variable that counts before the current login, if one is set. */
    public Optional<String> overridingVariable() {
        return Stream.of(URL_VARIABLE, LOGIN_VARIABLE, DATA_VARIABLE)
                .filter(name -> setting(name).isPresent())
                .findFirst();
    }

    private Connection fromVariables(String address, String token) {
        GatewayUrl url = GatewayUrl.parse(address)
                .orElseThrow(() -> new CommandFailedException(GatewayUrl.EXPECTED + "; check SLIPWAY_URL"));
        Optional<String> pin = setting("SLIPWAY_PIN");
        // `slipway up` points the client at its own loopback port, whichever pin the shell has for another gateway.
        if (pin.isEmpty() || (!url.isHttps() && url.isLoopback())) {
            return new Connection(url, null, token, null);
        }
        if (!url.isHttps()) {
            throw new CommandFailedException("SLIPWAY_PIN is set, but a pin needs https in SLIPWAY_URL");
        }
        return new Connection(
                url,
                pin.flatMap(Pin::parse)
                        .orElseThrow(
                                () -> new CommandFailedException("expected a pin of 64 hex digits; check SLIPWAY_PIN")),
                token,
                null);
    }

    private Path ownFolder(String variable, String belowHome) {
        return setting(variable)
                .map(Path::of)
                .orElseGet(() -> Path.of(setting("HOME").orElse(System.getProperty("user.home")), belowHome))
                .resolve("slipway");
    }

    private static Connection read(Path folder) {
        Path file = folder.resolve("connection.json");
        try {
            return Json.tryParse(Files.readAllBytes(file))
                    .filter(json -> Connection.isToken(json.text("token")))
                    .flatMap(json -> GatewayUrl.parse(json.text("url"))
                            .map(url -> new Connection(url, null, json.text("token"), null)))
                    .orElseThrow(() ->
                            new CommandFailedException(file + " is damaged; start 'slipway up' again to rewrite it"));
        } catch (NoSuchFileException e) {
            throw new CommandFailedException(
                    "found no running Slipway in " + folder
                            + "\nStart one with 'slipway up', name its folder with --data, use 'slipway login', or set SLIPWAY_URL and SLIPWAY_TOKEN.",
                    e);
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(file, e);
        }
    }

    private static String checkedToken(String token) {
        if (!Connection.isToken(token)) {
            throw new CommandFailedException(
                    "the token holds a space or a character that no token has; check SLIPWAY_TOKEN");
        }
        return token;
    }

    private Optional<String> setting(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }
}
