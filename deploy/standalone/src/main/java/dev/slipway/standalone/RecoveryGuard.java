package dev.slipway.standalone;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import org.apache.kafka.storage.internals.log.LogLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/**
 * Keeps Kafka from emptying a segment that it could not recover. It does that after any I/O error, a full disk included, and
 * counts on replicas that {@code up} does not have. No setting prevents it, and the only call that Kafka makes between the
 * error and the deletion is a warning. So that call fails, and the broker's start with it.
 */
final class RecoveryGuard extends TurboFilter {

    private static final String ANNOUNCEMENT = "Deleting the corrupt segment";

    private final Logger ofTheLoader;

    private RecoveryGuard(Logger ofTheLoader) {
        this.ofTheLoader = ofTheLoader;
    }

    /** For the rest of the JVM's life. Call it after logging has been set up. */
    static void install() {
        var context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.addTurboFilter(new RecoveryGuard(context.getLogger(LogLoader.class)));
    }

    @Override
    public FilterReply decide(
            @Nullable Marker marker,
            Logger logger,
            Level level,
            @Nullable String message,
            Object @Nullable [] arguments,
            @Nullable Throwable cause) {
        if (!ofTheLoader.equals(logger) || !Level.WARN.equals(level)) {
            return FilterReply.NEUTRAL;
        }
        if (message != null && message.contains(ANNOUNCEMENT)) {
            throw new IllegalStateException(
                    "Kafka could not recover a log, which was left as it is. It was about to say: " + message);
        }
        // Whatever level is set, or Kafka would not make the call.
        return FilterReply.ACCEPT;
    }
}
