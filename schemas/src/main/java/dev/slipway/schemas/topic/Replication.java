package dev.slipway.schemas.topic;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;

/**
 * How many brokers hold a partition, and how many of them must have a record before it is acknowledged.
 *
 * @param overridesElections whether the brokers would let a replica that is behind lead. Only then is a topic told otherwise, since
 *     hosted Kafka keeps that setting to itself
 */
public record Replication(int replicas, int minInsyncReplicas, boolean overridesElections) {

    /** Neither compaction nor retention touches the segment that is being written. Confluent Cloud takes none under 50 MiB. */
    private static final int SEGMENT_BYTES = 64 << 20;

    /** What every new topic gets, and all that a changelog needs. */
    public Map<String, String> topicSettings(boolean compacted) {
        Map<String, String> settings = new HashMap<>();
        settings.put(TopicConfig.SEGMENT_BYTES_CONFIG, Integer.toString(SEGMENT_BYTES));
        settings.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(Topics.MAX_BATCH_BYTES));
        settings.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, Integer.toString(minInsyncReplicas));
        if (overridesElections) {
            settings.put(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
        }
        if (compacted) {
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
            settings.put(
                    TopicConfig.DELETE_RETENTION_MS_CONFIG,
                    Long.toString(Topics.LONGEST_ABSENCE.multipliedBy(2).toMillis()));
            settings.put(
                    TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG, Long.toString(Topics.LONGEST_COMPACTION_LAG.toMillis()));
        }
        return settings;
    }
}
