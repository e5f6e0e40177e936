package dev.slipway.schemas.topic;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_COMPACT;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_DELETE;
import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;

/** How each topic must be set up. One list of rules makes a new topic and judges one that exists. */
final class Layout {

    private static final Rule TOMBSTONES_LAST = Rule.atLeast(
            DELETE_RETENTION_MS_CONFIG, Topics.LONGEST_ABSENCE.multipliedBy(2).toMillis());

    private final TopicSettings settings;

    /** A new topic gets the value. An old one may have any that is good enough. */
    private record Rule(String key, String value, String expected, Predicate<String> goodEnough) {

        static Rule exactly(String key, Object value) {
            return new Rule(key, value.toString(), key + "=" + value, value.toString()::equals);
        }

        /** Kafka writes "no limit" as -1. */
        static Rule atLeast(String key, long least) {
            return new Rule(
                    key,
                    Long.toString(least),
                    key + " of at least " + least,
                    found -> found.equals("-1") || Long.parseLong(found) >= least);
        }
    }

    Layout(TopicSettings settings) {
        this.settings = settings;
    }

    NewTopic create(Topic<?> topic, Replication replication) {
        int replicas = replication.replicas();
        if (replication.minInsyncReplicas() > replicas) {
            throw new KafkaRefusedException("slipway.topics.min-insync-replicas is %d, and topics would get %d replicas"
                    .formatted(replication.minInsyncReplicas(), replicas));
        }
        Map<String, String> config = new HashMap<>();
        rules(topic, replicas).forEach(rule -> config.put(rule.key(), rule.value()));
        config.remove(UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG);
        config.putAll(replication.topicSettings(topic.compacted()));
        return new NewTopic(topic.name(), settings.partitionsOf(topic), (short) replicas).configs(config);
    }

    /** A node that looked for its assignments in the wrong partition would find none, and stop all its workloads. */
    List<String> partitionFaults(Topic<?> topic, TopicDescription found) {
        int expected = settings.partitionsOf(topic);
        int partitions = found.partitions().size();
        String advice = topic.equals(Topics.ASSIGNMENTS)
                ? ", and slipway.topics.assignment-partitions must be the number that it was created with"
                : "";
        return partitions == expected
                ? List.of()
                : List.of("%s should have %d partitions and has %d%s"
                        .formatted(topic.name(), expected, partitions, advice));
    }

    List<String> faults(Topic<?> topic, TopicDescription found, Config config, int leastReplicas) {
        return faults(rules(topic, replicasOf(found)), found, config, leastReplicas);
    }

    /** Kafka Streams makes these, and checks their partitions. */
    List<String> changelogFaults(TopicDescription found, Config config, int leastReplicas) {
        List<Rule> rules = new ArrayList<>(rulesForAll(CLEANUP_POLICY_COMPACT, replicasOf(found)));
        rules.add(TOMBSTONES_LAST);
        return faults(rules, found, config, leastReplicas);
    }

    static int replicasOf(TopicDescription topic) {
        return topic.partitions().stream()
                .mapToInt(partition -> partition.replicas().size())
                .min()
                .orElse(0);
    }

    private static List<String> faults(List<Rule> rules, TopicDescription found, Config config, int leastReplicas) {
        List<String> faults = new ArrayList<>();
        if (replicasOf(found) < leastReplicas) {
            faults.add("%s should have at least %d replicas and has %d"
                    .formatted(found.name(), leastReplicas, replicasOf(found)));
        }
        for (Rule rule : rules) {
            // A hosted Kafka may keep a setting to itself.
            ConfigEntry entry = config.get(rule.key());
            if (entry != null && entry.value() != null && !rule.goodEnough().test(entry.value())) {
                faults.add("%s should have %s and has %s".formatted(found.name(), rule.expected(), entry.value()));
            }
        }
        return faults;
    }

    private List<Rule> rules(Topic<?> topic, int replicas) {
        List<Rule> rules = new ArrayList<>(
                rulesForAll(topic.compacted() ? CLEANUP_POLICY_COMPACT : CLEANUP_POLICY_DELETE, replicas));
        // A node's clock may be far off, and would otherwise decide retention or get its records refused.
        rules.add(Rule.exactly(MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"));
        Duration chosen = settings.retentionOf(topic);
        if (topic.compacted()) {
            rules.add(TOMBSTONES_LAST);
        } else if (chosen != null) {
            rules.add(Rule.exactly(RETENTION_MS_CONFIG, chosen.toMillis()));
        } else {
            rules.add(Rule.atLeast(
                    RETENTION_MS_CONFIG,
                    Objects.requireNonNull(topic.retention()).toMillis()));
        }
        if (topic.equals(Topics.REQUESTS)) {
            // A limit on size would drop accepted requests that no orchestrator has read yet.
            rules.add(Rule.exactly(RETENTION_BYTES_CONFIG, -1));
        }
        return rules;
    }

    private List<Rule> rulesForAll(String cleanupPolicy, int replicas) {
        return List.of(
                Rule.exactly(CLEANUP_POLICY_CONFIG, cleanupPolicy),
                Rule.atLeast(MAX_MESSAGE_BYTES_CONFIG, Topics.MAX_BATCH_BYTES),
                Rule.atLeast(MIN_IN_SYNC_REPLICAS_CONFIG, settings.minInsyncOf(replicas)),
                Rule.exactly(UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, false));
    }
}
