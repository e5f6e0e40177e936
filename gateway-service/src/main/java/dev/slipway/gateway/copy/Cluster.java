package dev.slipway.gateway.copy;

import static java.util.Objects.requireNonNull;

import dev.slipway.schemas.topic.MetadataWatch;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.WireFormat;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.boot.kafka.autoconfigure.KafkaConfigBuilder;
import org.springframework.boot.kafka.autoconfigure.KafkaProperties;
import org.springframework.stereotype.Component;

/** The Kafka cluster, as those who copy its topics need it. */
@Component
public final class Cluster {

    private final KafkaProperties kafka;
    private final TopicSetup topics;
    private final WireFormat wire;

    Cluster(KafkaProperties kafka, TopicSetup topics, WireFormat wire) {
        this.kafka = kafka;
        this.topics = topics;
        this.wire = wire;
    }

    /** Waits for as long as Kafka is away, and throws if it is not the one that this gateway's folders belong to. */
    Admin connect() throws InterruptedException {
        topics.await();
        return Admin.create(KafkaConfigBuilder.of(kafka).admin().build());
    }

    /** Reads what is committed, in no group. The caller assigns, seeks and closes. */
    public KafkaConsumer<String, byte[]> consumer(String name) {
        return consumer(name, ConsumerConfig.DEFAULT_FETCH_MAX_WAIT_MS, new ByteArrayDeserializer());
    }

    /** The same for a reader that never goes back, and so loses nothing by a fetch that waits at the end. */
    KafkaConsumer<String, byte[]> follower(String name, MetadataWatch metadata) {
        return consumer(name, Topics.IDLE_FETCH_MILLIS, metadata);
    }

    private KafkaConsumer<String, byte[]> consumer(String name, int fetchWaitMillis, ByteArrayDeserializer values) {
        Map<String, Object> settings =
                new HashMap<>(KafkaConfigBuilder.of(kafka).consumer().build());
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.put(ConsumerConfig.CLIENT_ID_CONFIG, "slipway-gateway-" + name + "-" + UUID.randomUUID());
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
        settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, fetchWaitMillis);
        return new KafkaConsumer<>(settings, new StringDeserializer(), values);
    }

    SpecificRecord decode(Topic<?> topic, byte[] value) {
        return wire.decode(topic, value);
    }

    /** Differs for another cluster, and for a topic that was made anew. */
    static String identity(Admin admin, List<Topic<?>> topics, Duration patience)
            throws InterruptedException, ExecutionException {
        int millis = (int) patience.toMillis();
        var descriptions = admin.describeTopics(
                        topics.stream().map(Topic::name).toList(), new DescribeTopicsOptions().timeoutMs(millis))
                .allTopicNames()
                .get();
        var identity =
                new StringBuilder(String.valueOf(admin.describeCluster(new DescribeClusterOptions().timeoutMs(millis))
                        .clusterId()
                        .get()));
        for (Topic<?> topic : topics) {
            identity.append(' ')
                    .append(requireNonNull(descriptions.get(topic.name())).topicId());
        }
        return identity.toString();
    }
}
