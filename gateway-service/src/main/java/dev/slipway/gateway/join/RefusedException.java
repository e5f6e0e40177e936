package dev.slipway.gateway.join;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.link.Handshake;

/** A link is not let in. Its message is the one line that the node's operator reads. */
public final class RefusedException extends Exception {

    private static final long serialVersionUID = 1;

    private final String reason;

    RefusedException(String reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    public static RefusedException denied(String message) {
        return new RefusedException(Handshake.Refusal.DENIED, message);
    }

    public static RefusedException notReady(String message) {
        return new RefusedException(Handshake.Refusal.NOT_READY, message);
    }

    public Handshake.Refusal refusal() {
        return new Handshake.Refusal(reason, requireNonNull(getMessage()));
    }
}
