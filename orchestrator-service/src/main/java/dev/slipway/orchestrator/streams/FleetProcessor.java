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
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Feeds heartbeats to the node tracker, and sends it ticks the long way round, through Kafka. */
final class FleetProcessor implements Processor<String, byte[], String, Outgoing> {

    static final String STORE = "nodes";

    private final NodeTracker tracker;
    private final PatientWire wire;
    private final Outputs outputs;
    private final RegistryWatch registry;
    private final Clock clock;
    private final Observer observer;
    private @Nullable ProcessorContext<String, Outgoing> context;
    private @Nullable Effects effects;
    private Cancellable ticks = () -> {};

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
        var started = new Effects(context, STORE, wire, outputs, clock, observer);
        ticks = context.schedule(tracker.tickInterval(), PunctuationType.WALL_CLOCK_TIME, time -> tick(started));
        this.context = context;
        effects = started;
    }

    /** Streams keeps the punctuations of a task that it starts anew. */
    @Override
    public void close() {
        ticks.cancel();
    }

    /** A worker that starts while the registry is away cannot write a heartbeat, so that time counts against nobody. */
    private void tick(Effects task) {
        if (registry.answers()) {
            task.send(Output.of(
                    Topics.HEARTBEATS,
                    "",
                    AvroMapping.toAvro(new NodeSignal(NodeSignal.Kind.TICK, "", null, clock.instant(), false, null))));
        }
    }

    @Override
    public void process(Record<String, byte[]> record) {
        Effects task = Objects.requireNonNull(effects);
        Optional<Decision> decision =
                task.take(record) ? task.attempt(record, () -> decide(task, record)) : Optional.empty();
        boolean changed = decision.stream()
                .flatMap(made -> made.messages().stream())
                .anyMatch(message -> message.kind() == Message.Kind.FLEET_CHANGE);
        GroupCommit.processed(changed, Objects.requireNonNull(context)::commit);
    }

    private Decision decide(Effects task, Record<String, byte[]> record) {
        NodeSignal signal = task.state()
                .decode(NodeSignal.class, Objects.requireNonNull(record.value(), "the record has no value"));
        return tracker.decide(task.state(), signal, clock.instant());
    }
}
