package dev.slipway.schemas.topic;

import dev.slipway.schemas.view.ViewKind;
import java.util.Arrays;
import java.util.Locale;

/**
 * A key on the views topic, written {@code kind/environment/id}. It says all that is needed to apply a tombstone.
 *
 * @param id empty for an environment, {@code deploymentId/sequence} for an event, {@code snapshot/sequence} for changes, else the ID, the version or the name
 */
public record ViewKey(ViewKind kind, String environment, String id) {

    public static ViewKey environment(String environment) {
        return new ViewKey(ViewKind.ENVIRONMENT, environment, "");
    }

    public static ViewKey deployment(String environment, String id) {
        return new ViewKey(ViewKind.DEPLOYMENT, environment, id);
    }

    public static ViewKey event(String environment, String deploymentId, long sequence) {
        return new ViewKey(ViewKind.EVENT, environment, deploymentId + "/" + sequence);
    }

    public static ViewKey version(String environment, long version) {
        return new ViewKey(ViewKind.VERSION, environment, Long.toString(version));
    }

    public static ViewKey session(String environment, String id) {
        return new ViewKey(ViewKind.SESSION, environment, id);
    }

    public static ViewKey verdict(String environment, String requestId) {
        return new ViewKey(ViewKind.VERDICT, environment, requestId);
    }

    public static ViewKey secret(String environment, String name) {
        return new ViewKey(ViewKind.SECRET, environment, name);
    }

    public static boolean isValid(String key) {
        return key.split("/", 3).length == 3;
    }

    /** A kind from a later release reads as UNKNOWN. */
    public static ViewKey parse(String key) {
        if (!isValid(key)) {
            throw new IllegalArgumentException("expected a key of the form kind/environment/id");
        }
        String[] parts = key.split("/", 3);
        ViewKind kind = Arrays.stream(ViewKind.values())
                .filter(known -> known.name().equalsIgnoreCase(parts[0]))
                .findFirst()
                .orElse(ViewKind.UNKNOWN);
        return new ViewKey(kind, parts[1], parts[2]);
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + "/" + environment + "/" + id;
    }
}
