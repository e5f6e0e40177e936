package dev.slipway.orchestrator.streams;

import java.util.function.Predicate;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.springframework.boot.health.contributor.Health;

/** The Streams client's state, for the probes: it can die while the JVM stays up, and is RUNNING only once restored. */
final class StreamsState implements KafkaStreams.StateListener {

    private volatile State state = State.CREATED;

    @Override
    public void onChange(State next, State previous) {
        state = next;
    }

    Health health(Predicate<State> isGood) {
        State current = state;
        return (isGood.test(current) ? Health.up() : Health.down())
                .withDetail("state", current)
                .build();
    }
}
