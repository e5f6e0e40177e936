package dev.slipway.node.link;

/** The gateway will not have this node, or is not the right one. The message is one line for the operator. */
public final class LinkRefusedException extends Exception {

    private static final long serialVersionUID = 1;

    private final boolean revoked;

    LinkRefusedException(String message, boolean revoked) {
        super(message.replaceAll("\\p{C}", " "));
        this.revoked = revoked;
    }

    boolean isRevoked() {
        return revoked;
    }
}
