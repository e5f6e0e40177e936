package dev.slipway.schemas.wire;

import org.jspecify.annotations.Nullable;

/** The schema registry did not give what was asked for. The record is not at fault: wait, and try it again. */
public final class RegistryUnavailableException extends RuntimeException {

    private final boolean refusal;

    private RegistryUnavailableException(String message, @Nullable Throwable cause, boolean refusal) {
        super(message, cause);
        this.refusal = refusal;
    }

    static RegistryUnavailableException away(Throwable cause) {
        return new RegistryUnavailableException(
                "The schema registry is not available: " + cause.getMessage(), cause, false);
    }

    static RegistryUnavailableException notYet(String message, @Nullable Throwable cause) {
        return new RegistryUnavailableException(message, cause, false);
    }

    static RegistryUnavailableException refusal(String message, @Nullable Throwable cause) {
        return new RegistryUnavailableException(message, cause, true);
    }

    /** Whether the registry is there, and it is this service's settings or schemas that it does not go with. */
    boolean isRefusal() {
        return refusal;
    }
}
