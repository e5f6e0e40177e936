package dev.slipway.embedded;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;

/**
 * Makes the transaction coordinator wait for a partition that has no leader.
 *
 * <p>Kafka 4.4 answers for such a partition as for a deleted one. The coordinator then skips its commit or abort marker
 * and records the transaction as complete, and no reader of committed records ever gets past it. With one broker, no
 * partition has a leader while that broker is fenced: after a kill, after a pause of the process, and as it stops.
 */
final class LeaderAwaitingCache extends KRaftMetadataCache {

    LeaderAwaitingCache(int nodeId, Supplier<KRaftVersion> kraftVersion) {
        super(nodeId, kraftVersion);
    }

    /** The coordinator queues the markers for {@link Node#noNode}, and asks again. */
    @Override
    public Optional<Node> getPartitionLeaderEndpoint(String topic, int partition, ListenerName listener) {
        return super.getPartitionLeaderEndpoint(topic, partition, listener)
                .or(() ->
                        contains(new TopicPartition(topic, partition)) ? Optional.of(Node.noNode()) : Optional.empty());
    }
}
