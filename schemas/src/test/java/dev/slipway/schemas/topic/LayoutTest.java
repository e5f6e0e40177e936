package dev.slipway.schemas.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {

    private static final Replication THREE = new Replication(3, 2, false);

    private final Layout defaults = new Layout(TopicSettings.DEFAULTS);

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 1", "3, 2", "5, 2"})
    void aRecordIsAcknowledgedByTwoBrokersWhereOneCanStillBeSpared(int replicas, int minInsync) {
        assertThat(TopicSettings.DEFAULTS.minInsyncOf(replicas)).isEqualTo(minInsync);
    }

    @ParameterizedTest
    @CsvSource({
        "min.insync.replicas, 1, false",
        "min.insync.replicas, 3, true",
        "unclean.leader.election.enable, true, false",
        "retention.ms, 86400000, false",
        "retention.ms, 9604800000, true",
        "retention.ms, -1, true",
        "retention.bytes, 1000000, false",
        "cleanup.policy, 'compact,delete', false",
        "segment.bytes, 1073741824, true"
    })
    void aTopicMayDifferOnlyInWaysThatLoseNothing(String key, String value, boolean accepted) {
        List<String> faults = faults(defaults, Topics.REQUESTS, key, value);

        assertThat(faults).hasSize(accepted ? 0 : 1).allMatch(fault -> fault.contains(key) && fault.endsWith(value));
    }

    /** The settings that its users may change, and their bounds on its smallest kind of cluster. */
    @Test
    void everyNewTopicIsOneThatConfluentCloudTakes() {
        List<Map<String, String>> all = new ArrayList<>(List.of(THREE.topicSettings(true)));
        Topics.ALL.forEach(topic -> all.add(defaults.create(topic, THREE).configs()));

        assertThat(all).allSatisfy(settings -> {
            assertThat(settings.keySet())
                    .isSubsetOf(
                            "cleanup.policy",
                            "delete.retention.ms",
                            "max.compaction.lag.ms",
                            "max.message.bytes",
                            "message.timestamp.type",
                            "min.insync.replicas",
                            "retention.bytes",
                            "retention.ms",
                            "segment.bytes");
            assertThat(Long.parseLong(settings.get("segment.bytes"))).isBetween(50L << 20, 1L << 30);
            assertThat(Long.parseLong(settings.get("max.message.bytes"))).isLessThanOrEqualTo(8L << 20);
        });
    }

    @Test
    void brokersThatWouldElectAReplicaThatIsBehindAreOverridden() {
        assertThat(defaults.create(Topics.VIEWS, new Replication(3, 2, true)).configs())
                .containsEntry("unclean.leader.election.enable", "false");
    }

    @Test
    void aRetentionThatTheUserChoseMustBeTheTopics() {
        var twoDays = new Layout(new TopicSettings(null, null, null, Map.of("logs", Duration.ofDays(2))));

        assertThat(faults(twoDays, Topics.LOGS, "retention.ms", "172800000")).isEmpty();
        assertThat(faults(twoDays, Topics.LOGS, "retention.ms", "604800000"))
                .containsExactly("slipway.logs should have retention.ms=172800000 and has 604800000");
    }

    @Test
    void settingsThatCannotBeHonouredAreRefused() {
        assertThatThrownBy(() -> new TopicSettings(2, 3, null, Map.of())).hasMessageContaining("min-insync-replicas");
        assertThatThrownBy(() -> new Layout(new TopicSettings(null, 2, null, Map.of()))
                        .create(Topics.LOGS, new Replication(1, 2, false)))
                .hasMessageContaining("min-insync-replicas");
        assertThatThrownBy(() -> new TopicSettings(null, null, null, Map.of("views", Duration.ofDays(1))))
                .hasMessageContainingAll("stage-events", "found views");
        assertThatThrownBy(() -> new TopicSettings(null, null, null, Map.of("requests", Duration.ofHours(23))))
                .hasMessageContaining("at least 24h");
        assertThatThrownBy(() -> new TopicSettings(null, null, 0, Map.of()))
                .hasMessageContaining("assignment-partitions");
    }

    /** Of a topic with three replicas that is as Slipway makes it, but for one setting. */
    private static List<String> faults(Layout layout, Topic<?> topic, String key, String value) {
        Map<String, String> settings = new HashMap<>(layout.create(topic, THREE).configs());
        settings.put(key, value);
        List<Node> brokers =
                IntStream.range(0, 3).mapToObj(id -> new Node(id, "broker", id)).toList();
        return layout.faults(
                topic,
                new TopicDescription(
                        topic.name(), false, List.of(new TopicPartitionInfo(0, brokers.get(0), brokers, brokers))),
                new Config(settings.entrySet().stream()
                        .map(setting -> new ConfigEntry(setting.getKey(), setting.getValue()))
                        .toList()),
                3);
    }
}
