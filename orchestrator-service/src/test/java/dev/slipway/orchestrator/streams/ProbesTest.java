package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.orchestrator.OrchestratorApplication;
import dev.slipway.schemas.topic.Topics;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;

/** One orchestrator's life as its probes tell it: restoring, running, and dead inside a JVM that is still up. */
class ProbesTest {

    private static final Duration PATIENCE = Duration.ofSeconds(40);

    private final HttpClient http = HttpClient.newHttpClient();
    private final CountDownLatch restoring = new CountDownLatch(1);
    private final CompletableFuture<Void> mayFinish = new CompletableFuture<>();

    @TempDir
    Path folder;

    @Test
    void readinessWaitsForTheStateAndLivenessNoticesADeadClient() throws Exception {
        try (var broker = EmbeddedBroker.start(folder.resolve("kafka"));
                var registry = EmbeddedRegistry.start(folder.resolve("registry"));
                var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
            leaveStateBehind(broker, admin);
            try (var orchestrator = start(broker, registry)) {
                String base = "http://127.0.0.1:"
                        + orchestrator.getEnvironment().getProperty("local.server.port") + "/actuator/";
                try {
                    await().atMost(PATIENCE).until(() -> restoring.getCount() == 0);
                    assertThat(get(base + "health/readiness").statusCode()).isEqualTo(503);
                    assertThat(get(base + "health/liveness").statusCode()).isEqualTo(200);
                    assertThat(get(base + "prometheus").body()).contains("slipway_orchestrator_running 0.0");
                } finally {
                    mayFinish.complete(null);
                }

                await().atMost(PATIENCE)
                        .until(() -> get(base + "health/readiness").statusCode() == 200);
                assertThat(get(base + "prometheus").body()).contains("slipway_orchestrator_running 1.0");

                // The garbage has to go to a topic that is no longer there.
                admin.deleteTopics(List.of(Topics.DEAD_LETTERS.name())).all().get();
                send(broker, Topics.REQUESTS.name());

                await().atMost(PATIENCE)
                        .dontCatchUncaughtExceptions()
                        .until(() -> get(base + "health/liveness").statusCode() == 503);
                assertThat(get(base + "health/readiness").statusCode()).isEqualTo(503);
            }
        }
    }

    @Test
    void aStoreThatGetsNoFurtherFailsReadinessAndIsNamed() throws Exception {
        mayFinish.complete(null);
        String changelog = "slipway.orchestrator-nodes-changelog";
        try (var broker = EmbeddedBroker.start(folder.resolve("kafka"));
                var registry = EmbeddedRegistry.start(folder.resolve("registry"));
                var admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()));
                var hanging = new KafkaProducer<>(
                        Map.of(
                                "bootstrap.servers",
                                broker.bootstrapServers(),
                                "transactional.id",
                                "hanging",
                                "transaction.timeout.ms",
                                600_000),
                        new StringSerializer(),
                        new StringSerializer())) {
            leaveStateBehind(broker, admin);
            hanging.initTransactions();
            hanging.beginTransaction();
            hanging.send(new ProducerRecord<>(changelog, "unused", "bytes")).get();
            try (var orchestrator = start(broker, registry)) {
                String readiness = "http://127.0.0.1:"
                        + orchestrator.getEnvironment().getProperty("local.server.port") + "/actuator/health/readiness";

                await().atMost(PATIENCE.multipliedBy(3))
                        .untilAsserted(() -> assertThat(get(readiness).body())
                                .contains("\"%s-0\":\"a transaction has not ended at offset 1\"".formatted(changelog)));
                assertThat(get(readiness).statusCode()).isEqualTo(503);

                hanging.commitTransaction();

                await().atMost(PATIENCE).until(() -> get(readiness).statusCode() == 200);
            }
        }
    }

    /** A changelog with one record, under a key that the orchestrator never reads. */
    private static void leaveStateBehind(EmbeddedBroker broker, Admin admin) throws Exception {
        String changelog = "slipway.orchestrator-" + FleetProcessor.STORE + "-changelog";
        var settings = Map.of("cleanup.policy", "compact", "max.message.bytes", "" + Topics.MAX_BATCH_BYTES);
        admin.createTopics(List.of(new NewTopic(changelog, 1, (short) 1).configs(settings)))
                .all()
                .get();
        send(broker, changelog);
    }

    private static void send(EmbeddedBroker broker, String topic) throws Exception {
        try (var producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, "unused", "bytes")).get();
        }
    }

    private ConfigurableApplicationContext start(EmbeddedBroker broker, EmbeddedRegistry registry) {
        return OrchestratorApplication.builder()
                .initializers(context -> context.getBeanFactory().addBeanPostProcessor(new SlowRestore()))
                .run(
                        "--server.port=0",
                        "--spring.cloud.stream.kafka.streams.binder.configuration.producer.max.block.ms=3000",
                        "--server.address=127.0.0.1",
                        "--logging.level.org.apache.kafka=warn",
                        "--spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                        "--slipway.schema-registry.url=" + registry.url(),
                        "--slipway.orchestrator.data-dir=" + folder.resolve("state"));
    }

    private HttpResponse<String> get(String url) throws IOException, InterruptedException {
        return http.send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Holds the restoration up, as a long changelog would. */
    private final class SlowRestore implements BeanPostProcessor, StateRestoreListener {

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof StreamsBuilderFactoryBean factory) {
                factory.setStateRestoreListener(this);
            }
            return bean;
        }

        @Override
        public void onBatchRestored(TopicPartition partition, String store, long offset, long count) {
            restoring.countDown();
            mayFinish.join();
        }

        @Override
        public void onRestoreStart(TopicPartition partition, String store, long first, long end) {}

        @Override
        public void onRestoreEnd(TopicPartition partition, String store, long count) {}
    }
}
