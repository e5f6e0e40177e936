package dev.slipway.schemas.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.Loopback;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicSetupTest {

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path dir;

    private final int port = Loopback.freePort();
    private final Map<String, Object> kafka = Map.of("bootstrap.servers", Loopback.HOST + ":" + port);

    @Test
    void servicesThatStartTogetherAndBeforeKafkaAllEndWithUsableTopics() throws Exception {
        List<FutureTask<Void>> services =
                Stream.generate(this::startService).limit(3).toList();

        try (var broker = EmbeddedBroker.start(dir, port, Loopback.freePort());
                var admin = Admin.create(kafka);
                var producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", broker.bootstrapServers(), "max.request.size", 8 << 20),
                        new StringSerializer(),
                        new ByteArraySerializer())) {
            assertThat(services).allSatisfy(service -> assertThat(service).succeedsWithin(PATIENCE));
            assertThat(admin.listTopics().names().get())
                    .containsExactlyInAnyOrderElementsOf(
                            Topics.ALL.stream().map(Topic::name).toList());

            var largest = new ProducerRecord<>(Topics.REQUESTS.name(), "shop", new byte[Topics.MAX_RECORD_BYTES]);
            assertThat(producer.send(largest).get().partition()).isEqualTo(Topics.REQUESTS.partitionOf("shop"));
        }
    }

    @Test
    void aTopicThatExistsWithOtherSettingsIsRefusedWithEveryFault() throws Exception {
        try (var broker = EmbeddedBroker.start(dir, port, Loopback.freePort());
                var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            admin.createTopics(List.of(new NewTopic(Topics.VIEWS.name(), 1, (short) 1)))
                    .all()
                    .get();

            assertThatThrownBy(new TopicSetup(kafka)::await)
                    .isInstanceOf(TopicMismatchException.class)
                    .hasMessageContainingAll(
                            "slipway.views should have 6 partitions and has 1",
                            "cleanup.policy=compact and has delete",
                            "max.message.bytes");
        }
    }

    private FutureTask<Void> startService() {
        var service = new FutureTask<Void>(() -> {
            new TopicSetup(kafka).await();
            return null;
        });
        new Thread(service).start();
        return service;
    }
}
