package dev.slipway.schemas.topic;

import dev.slipway.schemas.node.Assignment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings under {@code slipway.topics}, which docs/operations.md explains.
 *
 * @param replicas null for as many as the cluster gives its own transaction log
 * @param minInsyncReplicas null for two where there are three replicas or more, else one
 * @param assignmentPartitions null for the default; the same for all services, and for as long as the cluster lives
 * @param retention by a topic's name without {@code slipway.}
 */
@ConfigurationProperties("slipway.topics")
public record TopicSettings(
        @Nullable Integer replicas,
        @Nullable Integer minInsyncReplicas,
        @Nullable Integer assignmentPartitions,
        @DefaultValue Map<String, Duration> retention) {

    static final TopicSettings DEFAULTS = new TopicSettings(null, null, null, Map.of());

    private static final int MOST_PARTITIONS = 1_000;

    /** The API promises to know a request's ID for this long. */
    private static final Duration SHORTEST_FOR_REQUESTS = Duration.ofDays(1);

    private static final Duration SHORTEST = Duration.ofHours(1);

    public TopicSettings {
        expect(replicas == null || (replicas > 0 && replicas <= Short.MAX_VALUE), "replicas", "at least 1", replicas);
        expect(
                minInsyncReplicas == null
                        || (minInsyncReplicas > 0 && (replicas == null || minInsyncReplicas <= replicas)),
                "min-insync-replicas",
                "from 1 to the number of replicas",
                minInsyncReplicas);
        expect(
                assignmentPartitions == null || (assignmentPartitions > 0 && assignmentPartitions <= MOST_PARTITIONS),
                "assignment-partitions",
                "from 1 to " + MOST_PARTITIONS,
                assignmentPartitions);
        List<String> expiring = Topics.ALL.stream()
                .filter(topic -> !topic.compacted())
                .map(TopicSettings::shortName)
                .toList();
        retention.forEach((name, time) -> {
            expect(expiring.contains(name), "retention", "for one of " + String.join(", ", expiring), name);
            Duration shortest = name.equals(shortName(Topics.REQUESTS)) ? SHORTEST_FOR_REQUESTS : SHORTEST;
            expect(
                    time.compareTo(shortest) >= 0,
                    "retention." + name,
                    "at least " + shortest.toHours() + "h",
                    time.toSeconds() + "s");
        });
    }

    /** With this cluster's number of partitions. */
    public Topic<Assignment> assignments() {
        return assignmentPartitions == null
                ? Topics.ASSIGNMENTS
                : Topics.ASSIGNMENTS.withPartitions(assignmentPartitions);
    }

    /** For one that is not compacted. */
    public Duration keeps(Topic<?> topic) {
        return Objects.requireNonNullElse(retentionOf(topic), topic.retention());
    }

    int partitionsOf(Topic<?> topic) {
        return (topic.equals(Topics.ASSIGNMENTS) ? assignments() : topic).partitions();
    }

    int minInsyncOf(int count) {
        int safe = count >= 3 ? 2 : 1;
        return minInsyncReplicas == null ? safe : minInsyncReplicas;
    }

    /** Null unless the user has chosen one. */
    @Nullable
    Duration retentionOf(Topic<?> topic) {
        return retention.get(shortName(topic));
    }

    private static String shortName(Topic<?> topic) {
        return topic.name().substring("slipway.".length());
    }

    private static void expect(boolean holds, String name, String expected, @Nullable Object found) {
        if (!holds) {
            throw new IllegalArgumentException(
                    "expected slipway.topics." + name + " to be " + expected + " and found " + found);
        }
    }
}
