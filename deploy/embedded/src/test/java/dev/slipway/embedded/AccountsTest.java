package dev.slipway.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccountsTest {

    private static final Login OWNER = new Login("owner", "with \"quotes\"; and \\");
    private static final Login READER = new Login("reader", "for reading");
    private static final Login GUESS = new Login("owner", READER.password());
    private static final Accounts ACCOUNTS = new Accounts(OWNER, READER, Set.of("public"), "own.");
    private static final String SCHEMA = "{\"schema\": \"\\\"string\\\"\"}";
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final int CONTROLLER_PORT = Loopback.freePort();

    private static EmbeddedBroker broker;
    private static EmbeddedRegistry registry;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        registry = EmbeddedRegistry.start(dir.resolve("registry"), 0, ACCOUNTS);
        broker = EmbeddedBroker.start(dir.resolve("kafka"), Loopback.freePort(), CONTROLLER_PORT, ACCOUNTS);
        try (var admin = Admin.create(as(OWNER));
                var producer = producer(OWNER)) {
            admin.createTopics(List.of(new NewTopic("public", 1, (short) 1), new NewTopic("private", 1, (short) 1)))
                    .all()
                    .get();
            producer.send(new ProducerRecord<>("public", "news")).get();
            producer.send(new ProducerRecord<>("private", "plans")).get();
        }
    }

    @AfterAll
    static void stop() {
        registry.close();
        broker.close();
    }

    @Test
    void theReaderReadsPublicTopicsInAGroupOfItsOwn() {
        assertThat(firstValue("public", "scoreboard")).isEqualTo("news");

        assertThatThrownBy(() -> firstValue("private", "scoreboard")).isInstanceOf(TopicAuthorizationException.class);
        assertThatThrownBy(() -> firstValue("public", "own.group")).isInstanceOf(GroupAuthorizationException.class);
    }

    @Test
    void theReaderChangesNothingAndSeesNoOtherTopic() throws Exception {
        try (var admin = Admin.create(as(READER));
                var producer = producer(READER)) {
            assertThat(admin.listTopics().names().get()).containsExactly("public");
            assertThatThrownBy(() -> admin.deleteTopics(List.of("public")).all().get())
                    .hasRootCauseInstanceOf(TopicAuthorizationException.class);
            assertThatThrownBy(() -> producer.send(new ProducerRecord<>("public", "forged"))
                            .get())
                    .rootCause()
                    .isInstanceOf(AuthorizationException.class);
        }
    }

    @Test
    void neitherPortLetsInAWrongPasswordOrNone() {
        String controller = Loopback.HOST + ":" + CONTROLLER_PORT;
        Map<String, Object> readerAtController = new HashMap<>(READER.kafkaSettings());
        readerAtController.put("bootstrap.controllers", controller);

        assertRefused(as(GUESS), LONG, SaslAuthenticationException.class);
        assertRefused(readerAtController, LONG, SaslAuthenticationException.class);
        // A client that does not log in is just hung up on.
        Duration brief = Duration.ofSeconds(2);
        assertRefused(Map.of("bootstrap.servers", broker.bootstrapServers()), brief, TimeoutException.class);
        assertRefused(Map.of("bootstrap.controllers", controller), brief, TimeoutException.class);
    }

    @Test
    void theRegistryLetsTheReaderLookAndOnlyTheOwnerWrite() throws Exception {
        assertThat(status(null, "GET", "/subjects", "")).isEqualTo(401);
        assertThat(status(GUESS, "GET", "/subjects", "")).isEqualTo(401);
        assertThat(status(READER, "POST", "/subjects/s/versions", SCHEMA)).isEqualTo(403);
        assertThat(status(READER, "PUT", "/config", "{\"compatibility\": \"NONE\"}"))
                .isEqualTo(403);
        assertThat(status(READER, "PUT", "/config/s", "{\"compatibility\": \"NONE\"}"))
                .isEqualTo(403);

        assertThat(status(OWNER, "POST", "/subjects/s/versions", SCHEMA)).isEqualTo(200);
        assertThat(status(READER, "POST", "/subjects/s", SCHEMA)).isEqualTo(200);
        assertThat(status(READER, "GET", "/schemas/ids/1", "")).isEqualTo(200);
    }

    private static void assertRefused(Map<String, Object> settings, Duration wait, Class<? extends Exception> how) {
        try (var admin = Admin.create(settings)) {
            var options = new DescribeClusterOptions().timeoutMs((int) wait.toMillis());
            assertThatThrownBy(() -> admin.describeCluster(options).clusterId().get())
                    .hasCauseInstanceOf(how);
        }
    }

    private static int status(Login login, String method, String path, String body) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(registry.url() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header("Content-Type", "application/json");
        if (login != null) {
            request.header("Authorization", "Basic " + login.basicToken());
        }
        return HttpClient.newHttpClient()
                .send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private static String firstValue(String topic, String group) {
        Map<String, Object> settings = as(READER);
        settings.putAll(Map.of("group.id", group, "auto.offset.reset", "earliest", "enable.auto.commit", false));
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            return await().atMost(LONG)
                    .until(() -> consumer.poll(Duration.ofMillis(100)), records -> !records.isEmpty())
                    .iterator()
                    .next()
                    .value();
        }
    }

    private static KafkaProducer<String, String> producer(Login login) {
        return new KafkaProducer<>(as(login), new StringSerializer(), new StringSerializer());
    }

    private static Map<String, Object> as(Login login) {
        Map<String, Object> settings = new HashMap<>(login.kafkaSettings());
        settings.put("bootstrap.servers", broker.bootstrapServers());
        return settings;
    }
}
