package dev.slipway.orchestrator.streams;

import dev.slipway.orchestrator.engine.Orchestrator;
import dev.slipway.orchestrator.fleet.NodeTracker;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.orchestrator.store.Outputs;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Replication;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.wire.StoredRecords;
import dev.slipway.schemas.wire.WireFormat;
import dev.slipway.telemetry.Meters;
import dev.slipway.telemetry.Tracing;
import io.micrometer.core.instrument.Gauge;
import java.io.IOException;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

/** Hands the topology to the Kafka Streams binder. The bindings and the client's settings are in orchestrator.yaml. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(OrchestratorSettings.class)
public class StreamsConfiguration {

    @Bean
    PatientWire patientWire(WireFormat wire) {
        return new PatientWire(wire);
    }

    @Bean
    ApplicationListener<ContextClosedEvent> stopWaitingOnShutdown(PatientWire wire) {
        return closed -> wire.giveUp();
    }

    @Bean
    StoredRecords storedRecords() {
        return AvroMapping.storedRecords();
    }

    @Bean
    LocalState localState(OrchestratorSettings settings, Clock clock) throws IOException {
        return new LocalState(settings.dataDir(), clock);
    }

    @Bean
    ClusterFolder clusterFolder(LocalState local) {
        return local.cluster();
    }

    @Bean
    StoreWatch storeWatch(TopicSetup topics, LocalState local, StreamsState state) {
        return new StoreWatch(topics, local, state);
    }

    /** A send to a missing topic ends a Streams client for good, so the client is not made before this returns. Nor is any other bean, so the schemas are begun first. */
    @Bean
    @DependsOn("schemaSetup")
    Replication replication(TopicSetup topics) throws InterruptedException {
        return topics.await();
    }

    @Bean
    BiConsumer<KStream<String, byte[]>, KStream<String, byte[]>> orchestrate(
            OrchestratorSettings settings,
            TopicSettings topics,
            PatientWire wire,
            RegistryWatch registry,
            Clock clock,
            Observer observer) {
        return new Topology(
                new Orchestrator(settings.limits()),
                new NodeTracker(settings.lostAfter(), settings.nodeTimeout()),
                wire,
                new Outputs(topics.assignments()),
                registry,
                clock,
                observer);
    }

    @Bean
    RegistryWatch registryWatch(WireFormat wire) {
        return new RegistryWatch(wire);
    }

    @Bean
    Orphans orphans() {
        return new Orphans();
    }

    @Bean
    Observer observer(Meters meters, Tracing tracing) {
        return new Observer(meters.registry(), tracing);
    }

    @Bean
    StreamsState streamsState(ApplicationEventPublisher events, Meters meters) {
        var state = new StreamsState(events);
        Gauge.builder("slipway.orchestrator.running", () -> state.is(State.RUNNING) ? 1 : 0)
                .description("1 while the orchestrator has restored its state and processes records")
                .register(meters.registry());
        return state;
    }

    @Bean
    HealthIndicator streamsAlive(StreamsState state) {
        return () -> state.health(current -> current != State.PENDING_ERROR && !current.hasCompletedShutdown());
    }

    @Bean
    StuckPartitions stuckPartitions() {
        return new StuckPartitions();
    }

    @Bean
    HealthIndicator streamsRunning(StreamsState state, StuckPartitions partitions) {
        return () -> {
            Map<String, String> stuck = partitions.find();
            return stuck.isEmpty()
                    ? state.health(State.RUNNING::equals)
                    : Health.down().withDetail("stuck", stuck).build();
        };
    }

    @Bean
    StreamsBuilderFactoryBeanConfigurer streamsClient(
            OrchestratorSettings settings,
            Replication replication,
            StreamsState state,
            Orphans orphans,
            LocalState local,
            StoreWatch stores,
            StuckPartitions stuck,
            Clock clock) {
        return factory -> {
            Properties properties = Objects.requireNonNull(factory.getStreamsConfiguration());
            properties.put(
                    StreamsConfig.STATE_DIR_CONFIG,
                    settings.dataDir().toAbsolutePath().toString());
            properties.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, settings.standbyReplicas());
            properties.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, replication.replicas());
            replication
                    .topicSettings(true)
                    .forEach((name, value) -> properties.put(StreamsConfig.topicPrefix(name), value));
            String instanceId = settings.instanceId();
            if (instanceId != null) {
                properties.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), instanceId);
            }
            var clients = StreamsClients.takingTimeoutFrom(properties);
            factory.setStreamsConfiguration(properties);
            factory.setClientSupplier(clients);
            factory.setLeaveGroupOnClose(instanceId == null);
            stores.watch(factory);
            stuck.watch(properties);
            factory.setStateRestoreListener(stuck);
            factory.setStateListener((next, previous) -> {
                state.onChange(next, previous);
                if (next.isRunningOrRebalancing()) {
                    stores.lookNow();
                }
                if (previous == State.RUNNING && next == State.REBALANCING) {
                    orphans.hunt(properties, clients.transactionTimeout());
                }
            });
            factory.setKafkaStreamsCustomizer(client -> {
                local.prepare(client);
                // The binder replaces a handler that is set on the factory with one that shuts the client down.
                client.setUncaughtExceptionHandler(new ThreadFailures(clock));
            });
        };
    }
}
