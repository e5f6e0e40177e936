package dev.slipway.schemas.topic;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topics that are missing and checks those that exist. Any number of services may do so at once. */
public final class TopicSetup {

    private static final Logger log = LoggerFactory.getLogger(TopicSetup.class);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

    private final Map<String, Object> adminProperties;

    public TopicSetup(Map<String, Object> adminProperties) {
        this.adminProperties = Map.copyOf(adminProperties);
    }

    /**
     * Returns once every topic is as it should be, waiting for as long as Kafka is away.
     *
     * @throws TopicMismatchException if one exists with other settings
     */
    public void await() throws InterruptedException {
        Admin admin = Admin.create(adminProperties);
        try {
            while (!attempt(admin)) {
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private static boolean attempt(Admin admin) throws InterruptedException {
        try {
            createMissing(admin);
            check(admin);
            return true;
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof RetriableException || cause instanceof TopicExistsException) {
                log.info("Waiting for Kafka: {}", cause.getMessage());
                return false;
            }
            throw new IllegalStateException("Could not set up the topics: " + cause.getMessage(), cause);
        }
    }

    private static void createMissing(Admin admin) throws ExecutionException, InterruptedException {
        Set<String> existing = admin.listTopics().names().get();
        List<NewTopic> missing = Topics.ALL.stream()
                .filter(topic -> !existing.contains(topic.name()))
                .map(topic -> new NewTopic(topic.name(), Optional.of(topic.partitions()), Optional.empty())
                        .configs(settings(topic)))
                .toList();
        if (!missing.isEmpty()) {
            admin.createTopics(missing).all().get();
        }
    }

    private static Map<String, String> settings(Topic<?> topic) {
        Map<String, String> settings = new HashMap<>();
        settings.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Integer.toString(Topics.MAX_BATCH_BYTES));
        settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, cleanupPolicy(topic));
        // A node's clock may be far off, and would otherwise decide retention or get its records refused.
        settings.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
        // Neither compaction nor retention touches the segment that is being written.
        settings.put(TopicConfig.SEGMENT_BYTES_CONFIG, Integer.toString(64 << 20));
        Duration retention = topic.retention();
        if (retention != null) {
            settings.put(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()));
        }
        return settings;
    }

    private static void check(Admin admin) throws ExecutionException, InterruptedException {
        Map<String, TopicDescription> descriptions = admin.describeTopics(
                        Topics.ALL.stream().map(Topic::name).toList())
                .allTopicNames()
                .get();
        Map<ConfigResource, Config> configs = admin.describeConfigs(
                        Topics.ALL.stream().map(TopicSetup::resource).toList())
                .all()
                .get();
        List<String> faults = new ArrayList<>();
        for (Topic<?> topic : Topics.ALL) {
            int partitions = Objects.requireNonNull(descriptions.get(topic.name()))
                    .partitions()
                    .size();
            Config config = Objects.requireNonNull(configs.get(resource(topic)));
            String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
            int maxBytes = Integer.parseInt(
                    config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value());
            if (partitions != topic.partitions()) {
                faults.add("%s should have %d partitions and has %d"
                        .formatted(topic.name(), topic.partitions(), partitions));
            }
            if (!policy.equals(cleanupPolicy(topic))) {
                faults.add("%s should have cleanup.policy=%s and has %s"
                        .formatted(topic.name(), cleanupPolicy(topic), policy));
            }
            if (maxBytes < Topics.MAX_BATCH_BYTES) {
                faults.add("%s should have max.message.bytes of at least %d and has %d"
                        .formatted(topic.name(), Topics.MAX_BATCH_BYTES, maxBytes));
            }
        }
        if (!faults.isEmpty()) {
            throw new TopicMismatchException(String.join("; ", faults));
        }
    }

    private static String cleanupPolicy(Topic<?> topic) {
        return topic.compacted() ? TopicConfig.CLEANUP_POLICY_COMPACT : TopicConfig.CLEANUP_POLICY_DELETE;
    }

    private static ConfigResource resource(Topic<?> topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }
}
