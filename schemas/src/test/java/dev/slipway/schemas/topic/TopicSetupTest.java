package dev.slipway.schemas.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.Loopback;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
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
    private static final String CHANGELOG = Topics.CHANGELOGS.get(0);
    private static final TopicSettings THREE_REPLICAS = new TopicSettings(3, null, null, Map.of());

    @TempDir
    Path dir;

    private final int port = Loopback.freePort();
    private final Map<String, Object> kafka = Map.of("bootstrap.servers", Loopback.HOST + ":" + port);
    private final List<KafkaRefusedException> refusals = new ArrayList<>();

    @Test
    void servicesThatStartTogetherAndBeforeKafkaAllEndWithUsableTopics() throws Exception {
        List<FutureTask<Replication>> services = Stream.of(Role.values())
                .map(role -> start(setup(role, TopicSettings.DEFAULTS)))
                .toList();

        try (var broker = EmbeddedBroker.start(dir, port, Loopback.freePort());
                var admin = Admin.create(kafka);
                var producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", broker.bootstrapServers(), "max.request.size", 8 << 20),
                        new StringSerializer(),
                        new ByteArraySerializer())) {
            assertThat(services)
                    .allSatisfy(service ->
                            assertThat(service).succeedsWithin(PATIENCE).isEqualTo(new Replication(1, 1, false)));
            assertThat(admin.listTopics().names().get())
                    .containsExactlyInAnyOrderElementsOf(
                            Topics.ALL.stream().map(Topic::name).toList());

            var largest = new ProducerRecord<>(Topics.REQUESTS.name(), "shop", new byte[Topics.MAX_RECORD_BYTES]);
            assertThat(producer.send(largest).get().partition()).isEqualTo(Topics.REQUESTS.partitionOf("shop"));
        }
    }

    @Test
    void tooFewBrokersAreWaitedForAndTopicsWithOtherSettingsAreRefusedWithEveryFault() throws Exception {
        try (var broker = EmbeddedBroker.start(dir, port, Loopback.freePort());
                var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            FutureTask<Replication> waiting = start(setup(Role.ORCHESTRATOR, THREE_REPLICAS));
            assertThat(waiting).failsWithin(Duration.ofSeconds(2));
            assertThat(waiting.cancel(true)).as("it was still waiting").isTrue();
            assertThat(admin.listTopics().names().get()).isEmpty();

            admin.createTopics(List.of(
                            new NewTopic(CHANGELOG, 1, (short) 1), new NewTopic(Topics.VIEWS.name(), 1, (short) 1)))
                    .all()
                    .get();
            await().atMost(PATIENCE)
                    .until(() -> admin.listTopics().names().get().size() == 2);

            assertThatThrownBy(() -> setup(Role.ORCHESTRATOR, THREE_REPLICAS).await())
                    .isIn(refusals)
                    .hasMessageContainingAll(
                            "slipway.views should have 6 partitions and has 1",
                            "slipway.views should have at least 3 replicas and has 1",
                            "slipway.views should have cleanup.policy=compact and has delete",
                            CHANGELOG + " should have cleanup.policy=compact and has delete",
                            "max.message.bytes",
                            "message.timestamp.type=LogAppendTime");
            assertThat(admin.listTopics().names().get()).hasSize(2);
        }
    }

    @Test
    void everyServiceMustAgreeOnTheAssignmentsPartitions() throws Exception {
        var twenty = new TopicSettings(null, null, 20, Map.of());
        try (var unused = EmbeddedBroker.start(dir, port, Loopback.freePort())) {
            setup(Role.ORCHESTRATOR, twenty).await();
            setup(Role.NODE, twenty).await();

            for (Role role : Role.values()) {
                assertThatThrownBy(setup(role, TopicSettings.DEFAULTS)::await)
                        .hasMessageStartingWith("slipway.assignments should have 12 partitions and has 20")
                        .hasMessageContaining("slipway.topics.assignment-partitions");
            }
        }
    }

    @Test
    void settingsThatKafkasClientRejectsAreARefusal() {
        var setup = new TopicSetup(Map.of("bootstrap.servers", "127.0.0.1"));

        assertThatThrownBy(setup::await)
                .isInstanceOf(KafkaRefusedException.class)
                .hasMessageContainingAll("spring.kafka", "127.0.0.1");
    }

    private TopicSetup setup(Role role, TopicSettings settings) {
        return new TopicSetup(kafka, role, settings, List.of(), refusals::add);
    }

    private static FutureTask<Replication> start(TopicSetup setup) {
        var service = new FutureTask<Replication>(setup::await);
        new Thread(service).start();
        return service;
    }
}
