package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.engine.Orchestrator;
import dev.slipway.orchestrator.fleet.NodeTracker;
import dev.slipway.orchestrator.store.Outputs;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Two processors, each with one store and one sink. Their order and the stores' names are part of the stored format. */
final class Topology implements BiConsumer<KStream<String, byte[]>, KStream<String, byte[]>> {

    private static final Serde<Outgoing> ALREADY_ENCODED =
            Serdes.serdeFrom((topic, outgoing) -> outgoing.value(), (topic, bytes) -> new Outgoing(topic, 0, bytes));

    private final Orchestrator orchestrator;
    private final NodeTracker tracker;
    private final PatientWire wire;
    private final Outputs outputs;
    private final RegistryWatch registry;
    private final Clock clock;
    private final Observer observer;

    Topology(
            Orchestrator orchestrator,
            NodeTracker tracker,
            PatientWire wire,
            Outputs outputs,
            RegistryWatch registry,
            Clock clock,
            Observer observer) {
        this.orchestrator = orchestrator;
        this.tracker = tracker;
        this.wire = wire;
        this.outputs = outputs;
        this.registry = registry;
        this.clock = clock;
        this.observer = observer;
    }

    @Override
    public void accept(KStream<String, byte[]> environmentInputs, KStream<String, byte[]> heartbeats) {
        attach(
                environmentInputs,
                EnvironmentProcessor.STORE,
                () -> new EnvironmentProcessor(orchestrator, wire, outputs, clock, observer));
        attach(
                heartbeats,
                FleetProcessor.STORE,
                () -> new FleetProcessor(tracker, wire, outputs, registry, clock, observer));
    }

    @SuppressWarnings("removal") // A partitioner has no other abstract method yet.
    private static void attach(
            KStream<String, byte[]> input,
            String store,
            Supplier<Processor<String, byte[], String, Outgoing>> processors) {
        StoreBuilder<?> builder = Stores.keyValueStoreBuilder(
                        Stores.persistentKeyValueStore(store), Serdes.String(), Serdes.ByteArray())
                .withCachingEnabled()
                .withLoggingEnabled(Map.of());
        var supplier = new ProcessorSupplier<String, byte[], String, Outgoing>() {
            @Override
            public Processor<String, byte[], String, Outgoing> get() {
                return processors.get();
            }

            @Override
            public Set<StoreBuilder<?>> stores() {
                return Set.of(builder);
            }
        };
        input.process(supplier, Named.as(store))
                .to(
                        (key, outgoing, context) -> outgoing.topic(),
                        Produced.with(
                                Serdes.String(),
                                ALREADY_ENCODED,
                                (topic, key, outgoing, count) -> Optional.of(Set.of(outgoing.partition()))));
    }
}
