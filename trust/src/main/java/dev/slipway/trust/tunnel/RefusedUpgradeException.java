package dev.slipway.trust.tunnel;

import java.io.IOException;

/** A gateway has answered with a status, in place of opening a WebSocket. */
public final class RefusedUpgradeException extends IOException {

    private static final long serialVersionUID = 1;

    private final int status;
    private final String body;

    RefusedUpgradeException(int status, String body) {
        super("the gateway answers with " + status);
        this.status = status;
        this.body = body;
    }

    public int status() {
        return status;
    }

    public String body() {
        return body;
    }
}
