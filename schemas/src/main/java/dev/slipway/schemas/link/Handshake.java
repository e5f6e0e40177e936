package dev.slipway.schemas.link;

import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * The text messages with which a link begins. They are JSON, so that any two releases get as far as a refusal. The node
 * opens {@link #PATH} with its protocol, a nonce and the fingerprint of its schema for frames from the gateway.
 */
public final class Handshake {

    /** Raised only for a change that an older gateway could not ignore. */
    public static final int PROTOCOL = 1;

    public static final String PATH = "/link";

    public static final Duration TIME_LIMIT = Duration.ofSeconds(20);

    /** Room for a schema, in Base64. */
    public static final int MAX_MESSAGE_CHARACTERS = 128 << 10;

    /**
     * The gateway's first word, signed with the installation's key.
     *
     * @param reads the fingerprint of its schema for frames from the node
     * @param writes its own frames' schema, unless the node has the same
     */
    public record Greeting(
            String nonce,
            String challenge,
            String cluster,
            int partitions,
            String reads,
            @Nullable String writes) {}

    /**
     * The node's answer, signed with its key.
     *
     * @param invite the secret, if the node is joining
     * @param name what a node that joins would like to be called
     * @param address its own on the way here, if it advertises that and came through no proxy
     * @param writes its frames' schema, unless the gateway has the same
     */
    public record Hello(
            String challenge,
            @Nullable String invite,
            @Nullable String name,
            boolean insistsOnName,
            @Nullable String address,
            long keepAliveMillis,
            @Nullable String writes) {}

    /**
     * @param bearer the node's token for blobs
     * @param certificate for a node that has joined just now, in Base64
     */
    public record Welcome(
            String node,
            String bearer,
            boolean allowProcesses,
            @Nullable String certificate) {}

    /** @param reason a constant of this record, or one of a later release */
    public record Refusal(String reason, String message) {

        /** Another try may succeed. */
        public static final String NOT_READY = "NOT_READY";

        public static final String REVOKED = "REVOKED";

        public static final String DENIED = "DENIED";
    }

    /** From the gateway. It has one of the three. */
    public record Answer(
            @Nullable String signedGreeting,
            @Nullable Welcome welcome,
            @Nullable Refusal refusal) {}

    private Handshake() {}

    public static String write(Record message) {
        return JsonMapper.shared().writeValueAsString(message);
    }

    public static <T extends Record> T read(String text, Class<T> type) {
        try {
            return JsonMapper.shared().readValue(text, type);
        } catch (JacksonException e) {
            throw new IllegalArgumentException("expected a " + type.getSimpleName() + " and found other text", e);
        }
    }

    public static String newNonce() {
        return UUID.randomUUID().toString();
    }
}
