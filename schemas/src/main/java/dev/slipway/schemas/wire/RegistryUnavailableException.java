package dev.slipway.schemas.wire;

/** The schema registry did not answer. The record is not at fault: wait, and try it again. */
public final class RegistryUnavailableException extends RuntimeException {

    RegistryUnavailableException(Throwable cause) {
        super("The schema registry is not available: " + cause.getMessage(), cause);
    }
}
