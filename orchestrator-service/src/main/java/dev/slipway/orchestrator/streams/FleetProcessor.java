package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.fleet.NodeSignal;
import dev.slipway.orchestrator.fleet.NodeTracker;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.orchestrator.store.Outputs;
import dev.slipway.schemas.topic.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Feeds heartbeats to the node tracker, and the time that passes while it reads them. */
final class FleetProcessor implements Processor<String, byte[], String, Outgoing> {

    static final String STORE = "nodes";

    private final NodeTracker tracker;
    private final PatientWire wire;
    private final Outputs outputs;
    private final RegistryWatch registry;
    private final Clock clock;
    private final Observer observer;
    private @Nullable Task task;

    FleetProcessor(
            NodeTracker tracker,
            PatientWire wire,
            Outputs outputs,
            RegistryWatch registry,
            Clock clock,
            Observer observer) {
        this.outputs = outputs;
        this.tracker = tracker;
        this.wire = wire;
        this.registry = registry;
        this.clock = clock;
        this.observer = observer;
    }

    @Override
    public void init(ProcessorContext<String, Outgoing> context) {
        task = new Task(context);
    }

    @Override
    public void process(Record<String, byte[]> record) {
        Objects.requireNonNull(task).process(record);
    }

    /** Streams keeps the punctuations of a task that it starts anew. */
    @Override
    public void close() {
        if (task != null) {
            task.looks.cancel();
        }
    }

    private final class Task {

        private final ProcessorContext<String, Outgoing> context;
        private final Effects effects;
        private final Cancellable looks;
        private final Ticker ticker = new Ticker(tracker.tickInterval(), clock.instant());
        private Instant quietSince = clock.instant();

        Task(ProcessorContext<String, Outgoing> context) {
            this.context = context;
            effects = new Effects(context, STORE, wire, outputs, clock, observer);
            looks = context.schedule(
                    tracker.tickInterval().dividedBy(4), PunctuationType.WALL_CLOCK_TIME, time -> breakQuiet());
        }

        void process(Record<String, byte[]> record) {
            Instant now = clock.instant();
            quietSince = now;
            boolean changed = false;
            if (effects.take(record)) {
                // A worker that starts while the registry is away cannot write a heartbeat.
                Optional<Decision> tick = ticker.took(Instant.ofEpochMilli(record.timestamp()), now)
                        .filter(passed -> registry.answers())
                        .flatMap(passed -> effects.attempt(null, () -> tracker.tick(effects.state(), passed, now)));
                Optional<Decision> signal = effects.attempt(record, () -> decide(record, now));
                changed = Stream.concat(tick.stream(), signal.stream())
                        .flatMap(made -> made.messages().stream())
                        .anyMatch(message -> message.kind() == Message.Kind.FLEET_CHANGE);
            }
            GroupCommit.ofThisThread().processed(changed ? Urgency.AWAITED : Urgency.NONE, context::commit);
        }

        /** Without records no time passes, and the last node to fall silent would never be lost. */
        private void breakQuiet() {
            Instant now = clock.instant();
            if (Duration.between(quietSince, now).abs().compareTo(tracker.longestQuiet()) >= 0 && registry.answers()) {
                quietSince = now;
                effects.send(Output.of(
                        Topics.HEARTBEATS,
                        "",
                        AvroMapping.toAvro(new NodeSignal(NodeSignal.Kind.TICK, "", null, now, false, null, false))));
                GroupCommit.ofThisThread().decided(Urgency.AWAITED, context::commit);
            }
        }

        private Decision decide(Record<String, byte[]> record, Instant now) {
            NodeSignal signal = effects.state()
                    .decode(NodeSignal.class, Objects.requireNonNull(record.value(), "the record has no value"));
            return tracker.decide(effects.state(), signal, now);
        }
    }
}
