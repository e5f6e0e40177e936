package dev.slipway.orchestrator.streams;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/** Wakes a task once, when something is due. */
final class Alarm {

    private static final Duration SHORTEST = Duration.ofMillis(1);

    /** Streams keeps a cancelled punctuation until its time has come, so none is set far ahead. */
    private static final Duration LONGEST = Duration.ofMinutes(1);

    private final ProcessingContext context;
    private final Clock clock;
    private final Runnable action;
    private Instant setFor = Instant.MAX;
    private Cancellable punctuation = () -> {};

    /** The action may be run early, and must then set the alarm again. */
    Alarm(ProcessingContext context, Clock clock, Runnable action) {
        this.context = context;
        this.clock = clock;
        this.action = action;
    }

    void ringBy(Instant due) {
        if (!due.isBefore(setFor)) {
            return;
        }
        Instant now = clock.instant();
        Instant soonest = now.plus(SHORTEST);
        Instant latest = now.plus(LONGEST);
        setFor = due.isAfter(latest) ? latest : due;
        punctuation.cancel();
        punctuation = context.schedule(
                setFor.isBefore(soonest) ? SHORTEST : Duration.between(now, setFor),
                PunctuationType.WALL_CLOCK_TIME,
                time -> ring());
    }

    void cancel() {
        punctuation.cancel();
        setFor = Instant.MAX;
    }

    private void ring() {
        cancel();
        action.run();
    }
}
