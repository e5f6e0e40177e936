package dev.slipway.schemas.wire;

import org.jspecify.annotations.Nullable;

/** These bytes will never read as the expected record: skip them. */
public final class UnreadableRecordException extends RuntimeException {

    UnreadableRecordException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
