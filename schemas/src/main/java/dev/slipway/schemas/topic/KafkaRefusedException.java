package dev.slipway.schemas.topic;

import org.springframework.core.NestedExceptionUtils;

/**
 * Kafka will not have this service, or has topics on which it would lose or misroute records. Waiting cannot help. The
 * message is the whole story, worded as the end of a sentence.
 */
public final class KafkaRefusedException extends RuntimeException {

    KafkaRefusedException(String message) {
        super(message);
    }

    KafkaRefusedException(String what, Throwable cause) {
        super(what + ": " + NestedExceptionUtils.getMostSpecificCause(cause).getMessage());
        // Not as the cause, which is what a report of the failure would show in place of this message.
        addSuppressed(cause);
    }
}
