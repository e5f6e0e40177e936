package dev.slipway.gateway.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.gateway.keys.InstallationKey;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;

/**
 * What a node shows to reach the client that waits for it. It is signed, so a node cannot send a gateway anywhere else.
 *
 * @param gateway the URL of the one at which the client waits
 */
record Ticket(String id, String node, String gateway) {
    private static final String PURPOSE = "tunnel";

    String sign(InstallationKey key) {
        String text = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(String.join(" ", id, node, gateway).getBytes(UTF_8));
        return text + "~" + key.digest(PURPOSE, text);
    }

    static Optional<Ticket> verify(String signed, InstallationKey key) {
        String[] parts = signed.split("~", -1);
        if (parts.length != 2
                || !MessageDigest.isEqual(key.digest(PURPOSE, parts[0]).getBytes(UTF_8), parts[1].getBytes(UTF_8))) {
            return Optional.empty();
        }
        String[] fields = new String(Base64.getUrlDecoder().decode(parts[0]), UTF_8).split(" ", 3);
        return Optional.of(new Ticket(fields[0], fields[1], fields[2]));
    }
}
