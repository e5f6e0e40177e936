package dev.slipway.cli.api;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** @param text without a slash at its end */
public record GatewayUrl(String text) {

    /** A URL that is refused is never repeated, since it may hold a credential. */
    public static final String EXPECTED =
            "expected the gateway's URL, such as https://slipway.example, without credentials or a query";

    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)https?://(localhost|127(\\.\\d+){3}|\\[(::1|(0:){7}1)])(:\\d*)?(/.*)?");

    public static Optional<GatewayUrl> parse(String text) {
        try {
            URI uri = new URI(text);
            boolean valid = ("http".equalsIgnoreCase(uri.getScheme()) || "https".equalsIgnoreCase(uri.getScheme()))
                    && uri.getRawAuthority() != null
                    && uri.getPort() <= 65_535
                    && text.chars().noneMatch(c -> c == '@' || c == '?' || c == '#');
            return valid ? Optional.of(new GatewayUrl(text.replaceFirst("/+$", ""))) : Optional.empty();
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    public boolean isHttps() {
        return text.toLowerCase(Locale.ROOT).startsWith("https:");
    }

    public boolean isLoopback() {
        return LOOPBACK.matcher(text).matches();
    }

    @Override
    public String toString() {
        return text;
    }
}
