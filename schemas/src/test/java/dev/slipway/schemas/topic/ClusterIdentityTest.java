package dev.slipway.schemas.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.embedded.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** All on one broker, whose own cluster ID therefore never changes. */
@Timeout(120)
class ClusterIdentityTest {

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final TopicPartition ASSIGNED = new TopicPartition(Topics.ASSIGNMENTS.name(), 3);

    @TempDir
    static Path home;

    @AutoClose
    static EmbeddedBroker broker;

    @AutoClose
    static Admin admin;

    static Map<String, Object> kafka;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() {
        broker = EmbeddedBroker.start(home);
        kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
        admin = Admin.create(kafka);
    }

    @AfterEach
    void emptyKafka() throws Exception {
        delete(topics());
    }

    @Test
    void aFolderRefusesAnEmptyKafkaAndANewClusterUntilItHasLeftItsOwn() throws Exception {
        service(Role.GATEWAY).await();
        service(Role.GATEWAY).await();
        emptyKafka();

        assertThatThrownBy(service(Role.GATEWAY)::await)
                .isInstanceOf(KafkaRefusedException.class)
                .hasMessageContainingAll("slipway.requests", "found none", "`slipway leave-cluster " + folder + "`");
        assertThat(topics()).isEmpty();

        new TopicSetup(kafka).await();
        assertThatThrownBy(service(Role.NODE)::await).hasMessageContaining("expected the topic slipway.assignments");

        ClusterFolder.leave(folder);
        service(Role.NODE).await();
        assertThat(ClusterFolder.hasJoined(folder)).isTrue();
    }

    @Test
    void morePartitionsAreRefusedEvenIfTheSettingFollowsThem() throws Exception {
        service(Role.ORCHESTRATOR).await();
        admin.createPartitions(Map.of(ASSIGNED.topic(), NewPartitions.increaseTo(20)))
                .all()
                .get();
        var twenty = new TopicSettings(null, null, 20, Map.of());
        var node =
                new TopicSetup(kafka, Role.NODE, twenty, List.of(ClusterFolder.open(folder, List.of())), refusal -> {});

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThatThrownBy(node::await)
                        .hasMessageContainingAll("with 12 partitions", "with 20 partitions"));
    }

    @Test
    void aLostTopicIsMadeAgainOnlyIfItHeldNoState() throws Exception {
        TopicSetup running = service(Role.GATEWAY);
        running.await();
        write(ASSIGNED);

        delete(List.of(Topics.LOGS.name()));
        service(Role.GATEWAY).await();
        assertThat(topics()).contains(Topics.LOGS.name());

        delete(List.of(Topics.VIEWS.name()));
        assertThatThrownBy(running::confirm).hasMessageContaining("slipway.views");
        var withoutAFolder = new TopicSetup(kafka, Role.GATEWAY, TopicSettings.DEFAULTS, List.of(), refusal -> {});
        assertThatThrownBy(withoutAFolder::await).hasMessageContaining("has lost slipway.views");
        assertThat(topics()).doesNotContain(Topics.VIEWS.name());
    }

    @Test
    void changelogsAreRememberedOnceTheyAreThere() throws Exception {
        TopicSetup running = service(Role.ORCHESTRATOR);
        running.await();
        String changelog = Topics.CHANGELOGS.get(0);
        admin.createTopics(List.of(new NewTopic(changelog, 1, (short) 1))).all().get();
        await().atMost(PATIENCE).until(() -> topics().contains(changelog));
        running.confirm();

        delete(List.of(changelog));

        assertThatThrownBy(service(Role.ORCHESTRATOR)::await).hasMessageContaining("expected the topic " + changelog);
    }

    @Test
    void aUsedFolderThatRemembersNothingJoinsOnlyAKafkaThatHasWrittenToIt() throws Exception {
        assertThatThrownBy(service(Role.GATEWAY, ASSIGNED)::await).hasMessageContaining("has been in use");
        assertThat(topics()).isEmpty();

        new TopicSetup(kafka).await();
        assertThatThrownBy(service(Role.NODE, ASSIGNED)::await).hasMessageContaining("has been in use");
        assertThat(folder).isEmptyDirectory();

        write(ASSIGNED);
        service(Role.NODE, ASSIGNED).await();
        assertThat(ClusterFolder.hasJoined(folder)).isTrue();
    }

    @Test
    void whatANewFolderStoresBeforeKafkaFirstAnswersIsNoSignOfAnotherCluster() throws Exception {
        service(Role.GATEWAY);

        service(Role.GATEWAY, ASSIGNED).await();

        assertThat(Files.readString(folder.resolve(ClusterFolder.FILE))).contains("slipway.views=");
    }

    @Test
    void aRunningServiceStaysInItsClusterWhenTheFileIsTakenAway() throws Exception {
        TopicSetup running = service(Role.GATEWAY);
        running.await();

        Files.delete(folder.resolve(ClusterFolder.FILE));
        running.confirm();
        assertThat(ClusterFolder.hasJoined(folder)).isTrue();

        Files.delete(folder.resolve(ClusterFolder.FILE));
        emptyKafka();
        assertThatThrownBy(running::await).hasMessageContaining("found none");
    }

    private TopicSetup service(Role role, TopicPartition... witnesses) throws IOException {
        return new TopicSetup(
                kafka,
                role,
                TopicSettings.DEFAULTS,
                List.of(ClusterFolder.open(folder, List.of(witnesses))),
                refusal -> {});
    }

    private static void write(TopicPartition partition) throws Exception {
        try (var producer = new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), "key", "value"))
                    .get();
        }
    }

    private static void delete(Collection<String> names) throws Exception {
        admin.deleteTopics(names).all().get();
        await().atMost(PATIENCE).until(() -> Collections.disjoint(topics(), names));
    }

    private static Set<String> topics() throws Exception {
        return admin.listTopics().names().get();
    }
}
