package dev.slipway.gateway.link;

import dev.slipway.gateway.assignment.AssignmentCopy;
import dev.slipway.gateway.blob.NodeUploads;
import dev.slipway.schemas.node.Heartbeat;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.node.NodeSignal;
import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.node.Usage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.AssignmentKey;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.stereotype.Component;

/**
 * Writes what linked nodes say to Kafka, under their own names. The binder's channels wait for each record, which
 * thousands of links cannot, so this has a producer of its own, from the first link on.
 */
@Component
final class Relay implements AutoCloseable {

    private static final CompletableFuture<Void> DROPPED = CompletableFuture.completedFuture(null);

    /** Tells this process from the other gateways, and from its own earlier runs. */
    private final String gateway = UUID.randomUUID().toString();

    private final Map<String, Object> settings;
    private final WireFormat wire;
    private final AssignmentCopy assignments;
    private final NodeUploads nodeUploads;
    private @Nullable KafkaProducer<String, byte[]> producer;

    Relay(KafkaProperties kafka, WireFormat wire, AssignmentCopy assignments, NodeUploads nodeUploads) {
        this.nodeUploads = nodeUploads;
        this.wire = wire;
        this.assignments = assignments;
        settings = new HashMap<>(KafkaConfigBuilder.of(kafka).producer().build());
        settings.put(ProducerConfig.CLIENT_ID_CONFIG, "slipway-gateway-relay-" + gateway);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        // Else a large fleet's heartbeats would each be a request of their own.
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 5);
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Topics.MAX_BATCH_BYTES);
        settings.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 16L << 20);
        settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 2_000);
        settings.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 5_000);
        settings.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 8_000);
    }

    CompletableFuture<Void> listening() {
        return signal(NodeSignal.newBuilder().setKind(SignalKind.LISTENING));
    }

    CompletableFuture<Void> heartbeat(String node, Heartbeat beat, boolean awaited) {
        return signal(NodeSignal.newBuilder()
                .setKind(SignalKind.HEARTBEAT)
                .setNode(node)
                .setHeartbeat(beat)
                .setAwaited(awaited));
    }

    CompletableFuture<Void> event(String node, StageEvent event) {
        event.setNode(node);
        if (!wasGiven(node, event.getEnvironment(), event.getWorkload(), event.getReplica())) {
            return DROPPED;
        }
        event.setDigestUnproven(event.getSha256() == null || !nodeUploads.include(node, event.getSha256()));
        return send(Topics.STAGE_EVENTS, event.getEnvironment(), event);
    }

    CompletableFuture<Void> logs(String node, LogBatch batch) {
        batch.setNode(node);
        return wasGiven(node, batch.getEnvironment(), batch.getWorkload(), batch.getReplica())
                ? send(Topics.LOGS, batch.getEnvironment(), batch)
                : DROPPED;
    }

    CompletableFuture<Void> usage(String node, Usage usage) {
        usage.setNode(node);
        usage.setInstances(usage.getInstances().stream()
                .filter(each -> Double.isFinite(each.getCpu())
                        && wasGiven(node, each.getEnvironment(), each.getWorkload(), each.getReplica()))
                .toList());
        return send(Topics.USAGE, node, usage);
    }

    @Override
    public synchronized void close() {
        if (producer != null) {
            producer.close(Duration.ofSeconds(1));
        }
    }

    private boolean wasGiven(String node, String environment, String workload, int replica) {
        return assignments.wasGiven(new AssignmentKey(node, environment, workload, replica));
    }

    private CompletableFuture<Void> signal(NodeSignal.Builder signal) {
        // A builder has null where the record has its default.
        NodeSignal built = signal.setGateway(gateway).build();
        return send(Topics.HEARTBEATS, built.getNode(), built);
    }

    private <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value) {
        var receipt = new CompletableFuture<Void>();
        try {
            var unused = producer()
                    .send(new ProducerRecord<>(topic.name(), key, wire.encode(topic, value)), (place, failure) -> {
                        if (failure == null) {
                            receipt.complete(null);
                        } else {
                            receipt.completeExceptionally(failure);
                        }
                    });
        } catch (RuntimeException e) {
            receipt.completeExceptionally(e);
        }
        return receipt;
    }

    private synchronized KafkaProducer<String, byte[]> producer() {
        if (producer == null) {
            producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
        }
        return producer;
    }
}
