package dev.slipway.orchestrator.streams;

import java.util.function.Predicate;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.context.ApplicationEventPublisher;

/** The Streams client's state, for the probes: it can die while the JVM stays up, and is RUNNING only once restored. */
final class StreamsState implements KafkaStreams.StateListener {

    private final ApplicationEventPublisher events;
    private volatile State state = State.CREATED;

    StreamsState(ApplicationEventPublisher events) {
        this.events = events;
    }

    @Override
    public void onChange(State next, State previous) {
        state = next;
        if (next == State.ERROR) {
            AvailabilityChangeEvent.publish(
                    events,
                    new IllegalStateException("its Streams client has ended, for the reason that is logged above"),
                    LivenessState.BROKEN);
        }
    }

    boolean is(State wanted) {
        return state == wanted;
    }

    Health health(Predicate<State> isGood) {
        State current = state;
        return (isGood.test(current) ? Health.up() : Health.down())
                .withDetail("state", current)
                .build();
    }
}
