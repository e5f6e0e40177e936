package dev.slipway.cli.api;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where the gateway is, and the token to show it. */
public record Connection(String url, String token) {

    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    /**
     * A data folder that the user named comes first, then SLIPWAY_URL, then the default data folder. SLIPWAY_TOKEN
     * replaces the default folder's token, and a folder's token never goes to any address but the folder's own.
     */
    public static Connection find(Map<String, String> environment, @Nullable Path data) {
        if (data != null) {
            return read(data);
        }
        Optional<String> token = setting(environment, "SLIPWAY_TOKEN");
        Optional<String> url = setting(environment, "SLIPWAY_URL");
        if (url.isPresent()) {
            return checked(
                    url.get(),
                    token.orElseThrow(
                            () -> new CommandFailedException("SLIPWAY_URL is set, but SLIPWAY_TOKEN is not")));
        }
        Connection local = read(defaultFolder(environment));
        return token.map(own -> checked(local.url(), own)).orElse(local);
    }

    @Override
    public String toString() {
        return url;
    }

    private static Path defaultFolder(Map<String, String> environment) {
        String home = setting(environment, "HOME").orElse(System.getProperty("user.home"));
        return setting(environment, "SLIPWAY_DATA")
                .map(Path::of)
                .or(() -> setting(environment, "XDG_DATA_HOME").map(base -> Path.of(base, "slipway")))
                .orElseGet(() -> Path.of(home, ".local", "share", "slipway"));
    }

    private static Connection read(Path folder) {
        Path file = folder.resolve("connection.json");
        try {
            Json json = Json.tryParse(Files.readAllBytes(file))
                    .filter(found -> found.has("url") && found.has("token"))
                    .orElseThrow(() ->
                            new CommandFailedException(file + " is damaged; start 'slipway up' again to rewrite it"));
            return checked(json.text("url"), json.text("token"));
        } catch (NoSuchFileException e) {
            throw new CommandFailedException(
                    "found no running Slipway in " + folder
                            + "\nStart one with 'slipway up', name its folder with --data, or set SLIPWAY_URL and SLIPWAY_TOKEN.",
                    e);
        } catch (IOException e) {
            throw CommandFailedException.cannotRead(file, e);
        }
    }

    private static Connection checked(String url, String token) {
        if (!isHttpUrl(url)) {
            throw new CommandFailedException(
                    "expected the gateway's URL, such as https://slipway.example, without credentials or a query; check SLIPWAY_URL");
        }
        if (!TOKEN.matcher(token).matches()) {
            throw new CommandFailedException(
                    "the token holds a space or a character that no token has; check SLIPWAY_TOKEN");
        }
        return new Connection(url.replaceFirst("/+$", ""), token);
    }

    private static boolean isHttpUrl(String url) {
        try {
            URI uri = new URI(url);
            return ("http".equalsIgnoreCase(uri.getScheme()) || "https".equalsIgnoreCase(uri.getScheme()))
                    && uri.getRawAuthority() != null
                    && uri.getPort() <= 65_535
                    && url.chars().noneMatch(c -> c == '@' || c == '?' || c == '#');
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static Optional<String> setting(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }
}
