package dev.slipway.gateway.notice;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.status.RunStatus;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.UnreadableRecordException;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Instant;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.stream.binder.kafka.KafkaBindingRebalanceListener;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.stereotype.Component;

/** The Spring Cloud Stream consumer of the status topics. Gateways share its partitions as one group. */
@Component
final class StatusListener implements KafkaBindingRebalanceListener {
    private static final Logger log = LoggerFactory.getLogger(StatusListener.class);

    private final WireFormat wire;
    private final Deliveries deliveries;
    private final Troubles troubles;
    private final Set<TopicPartition> own = ConcurrentHashMap.newKeySet();

    StatusListener(WireFormat wire, Deliveries deliveries, Troubles troubles) {
        this.wire = wire;
        this.deliveries = deliveries;
        this.troubles = troubles;
    }

    /** If this throws, the record comes again. */
    void accept(Message<?> message) {
        String name = String.valueOf(message.getHeaders().get(KafkaHeaders.RECEIVED_TOPIC));
        Topic<?> topic = Topics.PUBLIC.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        Instant written = Instant.ofEpochMilli(
                requireNonNull(message.getHeaders().get(KafkaHeaders.RECEIVED_TIMESTAMP, Long.class)));
        try {
            if (message.getPayload() instanceof byte[] bytes) {
                accept(wire.decode(topic, bytes), written);
            }
        } catch (UnreadableRecordException e) {
            log.warn("Nobody is told of a record on {}: {}", name, e.getMessage());
        }
    }

    /** One gateway sends for all, and the group decides which. */
    boolean isSender() {
        return own.contains(new TopicPartition(Topics.NODE_STATUS.name(), 0));
    }

    @Override
    public void onPartitionsAssigned(
            String binding, Consumer<?, ?> consumer, Collection<TopicPartition> partitions, boolean initial) {
        own.retainAll(consumer.assignment());
        own.addAll(consumer.assignment());
        troubles.takeOver(own);
    }

    @Override
    public void onPartitionsRevokedBeforeCommit(
            String binding, Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        own.removeAll(partitions);
        troubles.takeOver(own);
    }

    private void accept(SpecificRecord status, Instant written) {
        if (status instanceof DeploymentStatus deployment) {
            Event.of(deployment, written).ifPresent(deliveries::fanOut);
        } else if (status instanceof RunStatus run) {
            Event.of(run, written).ifPresent(deliveries::fanOut);
        } else if (status instanceof EnvironmentStatus environment) {
            troubles.see(environment);
        } else if (status instanceof NodeStatus node) {
            troubles.see(node);
        }
    }
}
