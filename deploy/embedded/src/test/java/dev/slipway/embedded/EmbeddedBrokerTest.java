package dev.slipway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {

    private static final String TOPIC = "orders";

    @TempDir
    Path dir;

    @Test
    void aCommittedTransactionIsStillThereAfterARestart() throws Exception {
        int port = Loopback.freePort();
        int controllerPort = Loopback.freePort();
        try (var broker = EmbeddedBroker.start(dir, port, controllerPort);
                var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
                var producer = producer(broker, "transactional.id", "test")) {
            admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(TOPIC, "kept"));
            producer.commitTransaction();
        }

        try (var broker = EmbeddedBroker.start(dir, port, controllerPort);
                var consumer = new KafkaConsumer<>(
                        Map.of(
                                "bootstrap.servers",
                                broker.bootstrapServers(),
                                "group.id",
                                "test",
                                "isolation.level",
                                "read_committed",
                                "auto.offset.reset",
                                "earliest"),
                        new StringDeserializer(),
                        new StringDeserializer())) {
            consumer.subscribe(List.of(TOPIC));
            List<String> values = new ArrayList<>();
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                assertThat(values).containsExactly("kept");
            });
        }
    }

    @Test
    void topicsAreMadeOnlyOnRequestAndFlushEveryWrite() throws Exception {
        try (var broker = EmbeddedBroker.start(dir);
                var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
                var producer = producer(broker, "max.block.ms", "1000")) {
            assertThat(producer.send(new ProducerRecord<>("misspelt", "lost"))).failsWithin(Duration.ofMinutes(1));
            admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();

            var topic = new ConfigResource(ConfigResource.Type.TOPIC, TOPIC);
            await().ignoreExceptions().untilAsserted(() -> {
                assertThat(admin.listTopics().names().get()).containsExactly(TOPIC);
                var config = admin.describeConfigs(List.of(topic)).all().get().get(topic);
                assertThat(config.get("flush.messages").value()).isEqualTo("1");
            });
        }
    }

    @Test
    void aPathThatKafkaWouldReadAsTwoIsRefused() {
        assertThatThrownBy(() -> EmbeddedBroker.start(dir.resolve("a,b"))).hasMessageContaining("comma");
        assertThat(dir).isEmptyDirectory();
    }

    private static KafkaProducer<String, String> producer(EmbeddedBroker broker, String setting, String value) {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers(), setting, value),
                new StringSerializer(),
                new StringSerializer());
    }
}
