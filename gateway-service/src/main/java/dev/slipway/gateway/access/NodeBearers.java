package dev.slipway.gateway.access;

import dev.slipway.gateway.keys.InstallationKey;
import dev.slipway.gateway.view.NodeKeys;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/** The bearer tokens with which linked nodes fetch blobs. One follows from its node's key, and ends with that. */
@Component
public final class NodeBearers {

    private static final Pattern FORM = Pattern.compile("slipway-node_([0-9a-f]{64})_[0-9a-f]{64}");

    private final InstallationKey installation;
    private final NodeKeys keys;

    NodeBearers(InstallationKey installation, NodeKeys keys) {
        this.installation = installation;
        this.keys = keys;
    }

    public String of(String pin) {
        return "slipway-node_" + pin + "_" + installation.digest("bearer", pin);
    }

    static boolean isOne(String secret) {
        return FORM.matcher(secret).matches();
    }

    /** Empty unless it is of a key that is valid. */
    Optional<Caller> identify(String secret) {
        String pin = FORM.matcher(secret).replaceFirst("$1");
        return keys.findValid(pin)
                .filter(key -> TokenSecrets.matches(secret, TokenSecrets.hash(of(pin))))
                .map(key -> new Caller(
                        key.getSubject(),
                        Permission.NODE,
                        List.of(),
                        "node " + key.getSubject(),
                        () -> keys.findValid(pin).isPresent(),
                        pin,
                        null));
    }
}
