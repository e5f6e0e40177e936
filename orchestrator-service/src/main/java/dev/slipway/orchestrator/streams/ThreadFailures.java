package dev.slipway.orchestrator.streams;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * Replaces a stream thread that fails, unless that cannot help. Then it ends the client, which liveness notices:
 * threads that fail one after another would look alive for ever, and a new process also makes missing topics again.
 */
final class ThreadFailures implements StreamsUncaughtExceptionHandler {

    private static final Logger log = LoggerFactory.getLogger(ThreadFailures.class);
    private static final int TOO_MANY = 10;
    private static final Duration WINDOW = Duration.ofMinutes(15);

    private final InstantSource clock;
    private final Deque<Instant> recent = new ArrayDeque<>();

    ThreadFailures(InstantSource clock) {
        this.clock = clock;
    }

    @Override
    public synchronized StreamThreadExceptionResponse handle(Throwable fault) {
        Instant now = clock.instant();
        recent.removeIf(now.minus(WINDOW)::isAfter);
        recent.add(now);
        if (recent.size() >= TOO_MANY
                || NestedExceptionUtils.getMostSpecificCause(fault) instanceof UnknownTopicOrPartitionException) {
            log.error("A stream thread failed, and another would too; this orchestrator needs a restart", fault);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        }
        log.error("A stream thread failed, and is being replaced", fault);
        return StreamThreadExceptionResponse.REPLACE_THREAD;
    }
}
