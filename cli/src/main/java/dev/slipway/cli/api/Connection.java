package dev.slipway.cli.api;

import dev.slipway.trust.Pin;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the gateway is, how to recognise it, and the token to show it.
 *
 * @param pin null if Java's authorities vouch for the gateway, or it has no TLS
 * @param login the name under which it is stored, unless the token comes from elsewhere
 */
public record Connection(
        GatewayUrl url,
        @Nullable Pin pin,
        String token,
        @Nullable String login) {

    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    public static boolean isToken(String text) {
        return TOKEN.matcher(text).matches();
    }

    @Override
    public String toString() {
        return url.text();
    }
}
