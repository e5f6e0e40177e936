package dev.slipway.schemas.topic;

/** A topic exists with settings under which Slipway would lose or misroute records. */
public final class TopicMismatchException extends RuntimeException {

    TopicMismatchException(String message) {
        super(message);
    }
}
