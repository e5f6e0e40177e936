package dev.slipway.system.cluster;

import static dev.slipway.system.cluster.Account.GATEWAY;
import static dev.slipway.system.cluster.Account.NODE;
import static dev.slipway.system.cluster.Account.ORCHESTRATOR;
import static dev.slipway.system.cluster.Account.READER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.dockerjava.api.model.Volume;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Patience;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/**
 * A gateway in the archive's image, an orchestrator and a node, each with its own principal and the settings and ACLs in
 * {@code deploy/kafka}. The steps are one test because each builds on the servers of those before it.
 */
@Order(1)
class SecuredClusterIT {

    private static final String TOKEN = "the-admin-token-of-this-test";
    private static final int ENDED_BY_SIGTERM = 143;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Path folder = Program.newFolder("secured-cluster");
    private final int gatewayPort = Program.freePort();
    private final Api api = new Api("http://127.0.0.1:" + gatewayPort).withToken(TOKEN);
    private final String marker = "secured-cluster-" + ProcessHandle.current().pid();

    private Certificates certificates;
    private SecuredKafka kafka;
    private SecuredRegistry registry;
    private GenericContainer<?> gateway;
    private Run orchestrator;
    private Run node;

    @Test
    @Timeout(600)
    void separateServicesWorkWithinTheirRoles() throws Exception {
        Podman podman = keep(new Podman());
        podman.buildSlipwayImage();
        certificates = Certificates.create();
        kafka = keep(new SecuredKafka(podman.kafkaImage(), certificates));
        registry = keep(new SecuredRegistry(certificates));

        aNodeAndAGatewayWaitForEverythingElse();
        anOrchestratorSetsUpTheTopicsAndSchemas();
        aDeploymentSucceeds();
        noRoleMayDoAnothersWork();
        eachServiceStopsInOrder();
        aGatewayRefusesATopicThatWouldLoseRequests();
        anOrchestratorSaysThatItsPasswordIsWrong();
    }

    @AfterEach
    void stopEverything() throws Exception {
        workloads().forEach(ProcessHandle::destroyForcibly);
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    private void aNodeAndAGatewayWaitForEverythingElse() throws Exception {
        Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost " + hostName() + "\n");
        node = start(
                NODE,
                Map.of(
                        "KAFKA_SERVERS",
                        Certificates.KAFKA_HOST + ":" + kafka.port(),
                        "SLIPWAY_JAVA_OPTS",
                        "-Djdk.net.hosts.file=" + hosts + " -Dsun.net.inetaddr.negative.ttl=0"),
                "--id=edge-1",
                "--data=" + folder.resolve("node"),
                "--slipway.node.allow-processes=true",
                "--slipway.node.allow-containers=false");
        kafka.start();
        node.awaitOutput("Waiting for Kafka: no host of kafka.test");
        node.awaitOutput("The schema registry is not available");

        Files.writeString(hosts, "127.0.0.1 " + Certificates.KAFKA_HOST + "\n", StandardOpenOption.APPEND);
        registry.start();
        startGateway();

        node.awaitOutput("an orchestrator has yet to create");
        node.awaitOutput("may not register the schema");
        assertThat(api.get("/actuator/health/liveness").status()).isEqualTo(200);
        assertThat(api.get("/actuator/health/readiness").status()).isEqualTo(503);
        assertThat(kafka.admin().listTopics().names().get()).containsOnly(SecuredKafka.OTHER_TOPIC);
    }

    private void anOrchestratorSetsUpTheTopicsAndSchemas() throws Exception {
        orchestrator = start(ORCHESTRATOR, Map.of(), "--slipway.topics.retention.logs=14d");

        orchestrator.awaitWhileAlive(
                "the node is online", () -> api.get("/v1/nodes/edge-1").status() == 200);

        assertThat(setting("slipway.logs", "retention.ms").value())
                .isEqualTo(Long.toString(Duration.ofDays(14).toMillis()));
        assertThat(kafka.admin().listTopics().names().get())
                .filteredOn(topic -> topic.endsWith("-changelog"))
                .hasSize(2)
                .allSatisfy(changelog -> assertThat(
                                setting(changelog, "min.insync.replicas").source())
                        .isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG));
    }

    /** Uses every topic and client of the gateway and the node, and sends a record to the dead letters. */
    private void aDeploymentSucceeds() throws Exception {
        String ci = api.post("/v1/tokens", Map.of("subject", "ci", "role", "deploy", "environments", List.of("shop")))
                .expect(201)
                .json()
                .path("token")
                .asString();
        Workload web =
                new Workload("web", Map.of("command", List.of("sh", "-c", "echo open; sleep 600; true", marker)));
        String id = api.withToken(ci)
                .post("/v1/environments/shop/deployments", Workload.plan(web))
                .expect(202)
                .json()
                .path("id")
                .asString();

        new Deployment(api, id).succeeds();

        Patience.await("the output has arrived")
                .until(() -> api.get("/v1/environments/shop/logs").text().contains("open"));
        Patience.await("the node has said what it uses")
                .until(() -> !api.read("/v1/usage").path("instances").isEmpty());
        String receiver = api.post(
                        "/v1/notifications",
                        Map.of(
                                "url",
                                "http://127.0.0.1:" + gatewayPort + "/nobody",
                                "events",
                                List.of("run.succeeded")))
                .expect(201)
                .json()
                .path("id")
                .asString();
        api.post("/v1/environments/shop/runs", Map.of("workload", "web", "command", List.of("true")))
                .expect(202);
        Patience.await("the run has made a delivery")
                .until(() -> api.read("/v1/notifications/" + receiver + "/deliveries")
                                .path("items")
                                .size()
                        == 1);
        assertThat(api.get("/v1/audit").text()).contains("run.start", "token.create");
        api.put("/v1/nodes/edge-1/drain");
        api.delete("/v1/nodes/edge-1/drain");
        assertThat(api.get("/actuator/prometheus").text()).contains("slipway_kafka_up 1.0");

        send(NODE, "slipway.stage-events");
        Patience.await("the garbage is a dead letter")
                .until(() -> api.read("/v1/dead-letters").path("items").size() == 1);

        try (var reader = consumer(READER, Map.of("group.id", "reader.billing"))) {
            reader.subscribe(List.of("slipway.deployment-status"));
            Patience.await("a reader sees the deployment")
                    .untilAsserted(() -> assertThat(reader.poll(Duration.ofMillis(200)))
                            .anyMatch(record -> record.key().equals(id)));
            reader.commitSync();
        }
    }

    private void noRoleMayDoAnothersWork() {
        Map.of(
                        NODE, List.of("slipway.requests", "slipway.assignments", "slipway.tokens", "slipway.views"),
                        GATEWAY, List.of("slipway.assignments", "slipway.views"),
                        ORCHESTRATOR, List.of("slipway.tokens", "slipway.requests", SecuredKafka.OTHER_TOPIC),
                        READER, List.of("slipway.deployment-status", "slipway.stage-events"))
                .forEach((account, topics) -> assertThat(topics)
                        .allSatisfy(topic -> assertThatThrownBy(() -> send(account, topic), "%s wrote", account)
                                .hasCauseInstanceOf(TopicAuthorizationException.class)));
        Map.of(
                        NODE, List.of("slipway.requests", "slipway.views", "slipway.tokens", "slipway.logs"),
                        GATEWAY, List.of("slipway.fleet-changes"),
                        ORCHESTRATOR, List.of("slipway.tokens", "slipway.logs"),
                        READER, List.of("slipway.views", "slipway.assignments"))
                .forEach((account, topics) -> assertThat(topics)
                        .allSatisfy(topic -> assertThatThrownBy(() -> read(account, topic), "%s read", account)
                                .isInstanceOf(TopicAuthorizationException.class)));
        for (Account account : List.of(NODE, GATEWAY, READER)) {
            try (var admin = Admin.create(kafka.clientOf(account))) {
                assertThatThrownBy(admin.createTopics(List.of(new NewTopic("slipway.new", 1, (short) 1)))
                                .all()::get)
                        .hasCauseInstanceOf(TopicAuthorizationException.class);
            }
        }
    }

    private void eachServiceStopsInOrder() throws Exception {
        List<ProcessHandle> running = workloads();

        node.stop();
        orchestrator.stop();
        gateway.getDockerClient()
                .stopContainerCmd(gateway.getContainerId())
                .withTimeout(60)
                .exec();

        assertThat(List.of(
                        node.exitCode(),
                        orchestrator.exitCode(),
                        gateway.getCurrentContainerInfo()
                                .getState()
                                .getExitCodeLong()
                                .intValue()))
                .containsOnly(ENDED_BY_SIGTERM);
        assertThat(List.of(node.output(), orchestrator.output(), gateway.getLogs()))
                .allSatisfy(log -> assertThat(log)
                        .containsPattern("The \\w+ has stopped")
                        .doesNotContain("secret-of-", "AuthorizationException", "AUTHORIZATION_FAILED"));
        assertThat(running).isNotEmpty().allMatch(ProcessHandle::isAlive);
        assertThat(kafka.admin()
                        .describeConsumerGroups(List.of("slipway.orchestrator"))
                        .all()
                        .get()
                        .get("slipway.orchestrator")
                        .members())
                .as("a successor need not wait for its session to end")
                .isEmpty();
    }

    private void aGatewayRefusesATopicThatWouldLoseRequests() throws Exception {
        var anHour = new AlterConfigOp(new ConfigEntry("retention.ms", "3600000"), AlterConfigOp.OpType.SET);
        kafka.admin()
                .incrementalAlterConfigs(Map.of(topic("slipway.requests"), List.of(anHour)))
                .all()
                .get();

        assertThat(lastWords(start(GATEWAY, Map.of())))
                .isEqualTo("The gateway cannot run: slipway.requests should have retention.ms of at least 604800000"
                        + " and has 3600000.");
    }

    private void anOrchestratorSaysThatItsPasswordIsWrong() {
        assertThat(lastWords(start(ORCHESTRATOR, Map.of("KAFKA_PASSWORD", "a-guess"))))
                .startsWith("The orchestrator cannot run: Kafka at 127.0.0.1:" + kafka.port()
                        + " does not accept its credentials");
    }

    private static String lastWords(Run refused) {
        assertThat(refused.awaitExit().exitCode()).as(refused::output).isEqualTo(1);
        assertThat(refused.output()).doesNotContain("\tat ");
        return refused.output().lines().reduce((first, second) -> second).orElseThrow();
    }

    /** As deploy/kubernetes runs it: without root, on a file system that it cannot write to. */
    private void startGateway() throws IOException {
        gateway =
                keep(Podman.container(Podman.SLIPWAY_IMAGE, own -> own.getLogs().contains("Tomcat started"))
                        .withCommand("gateway")
                        .withEnv(variables(GATEWAY))
                        .withEnv("SERVER_PORT", Integer.toString(gatewayPort))
                        .withEnv("SLIPWAY_JAVA_OPTS", System.getProperty("slipway.java-options"))
                        .withEnv("SPRING_CONFIG_IMPORT", "/opt/slipway/deploy/kafka/secured.yaml")
                        .withEnv("CA_FILE", "/etc/ca.pem")
                        .withEnv("SLIPWAY_GATEWAY_NOTIFICATIONS_ALLOWEDHOSTS", "127.0.0.1:" + gatewayPort)
                        .withCopyToContainer(Transferable.of(Files.readString(certificates.ca())), "/etc/ca.pem")
                        .withTmpFs(Map.of("/tmp", "rw,exec,mode=1777"))
                        .withCreateContainerCmdModifier(command -> command.withVolumes(new Volume("/var/lib/slipway"))
                                .getHostConfig()
                                .withReadonlyRootfs(true)));
        gateway.start();
    }

    private Run start(Account account, Map<String, String> more, String... options) {
        Path own = Program.newFolder(account.user());
        Map<String, String> variables = variables(account);
        variables.put("SLIPWAY_GATEWAY_DATA_DIR", own.resolve("data").toString());
        variables.put("SLIPWAY_ORCHESTRATOR_DATA_DIR", own.resolve("data").toString());
        variables.putAll(more);
        List<String> arguments = new ArrayList<>(List.of(account.user()));
        arguments.addAll(List.of(options));
        Run run = Run.of(Program.command(variables, arguments), own.resolve("output.txt"));
        started.push(run::kill);
        return run;
    }

    private Map<String, String> variables(Account account) {
        Map<String, String> variables = new HashMap<>();
        variables.put(
                "SPRING_CONFIG_IMPORT",
                Program.installed("deploy/kafka/secured.yaml").toString());
        variables.put("CA_FILE", certificates.ca().toString());
        variables.put("KAFKA_SERVERS", "127.0.0.1:" + kafka.port());
        variables.put("KAFKA_USERNAME", account.user());
        variables.put("KAFKA_PASSWORD", account.password());
        variables.put("REGISTRY_URL", registry.url());
        variables.put("REGISTRY_USERNAME", account.user());
        variables.put("REGISTRY_PASSWORD", account.password());
        variables.put("SLIPWAY_GATEWAY_ADMIN_TOKEN", TOKEN);
        variables.put("SERVER_ADDRESS", "127.0.0.1");
        variables.put("SERVER_PORT", "0");
        // Making a class archive would cost more than these few starts.
        variables.put("SLIPWAY_CACHE", "");
        return variables;
    }

    private void send(Account account, String topic) throws Exception {
        Map<String, Object> settings = kafka.clientOf(account);
        // Otherwise an account that may write nothing is stopped before it gets to the topic.
        settings.put("enable.idempotence", false);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>(topic, "shop", "garbage")).get();
        }
    }

    private void read(Account account, String topic) {
        try (var consumer = consumer(account, Map.of())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            consumer.poll(Duration.ofSeconds(30));
        }
    }

    private KafkaConsumer<String, String> consumer(Account account, Map<String, String> more) {
        Map<String, Object> settings = kafka.clientOf(account);
        settings.putAll(Map.of("auto.offset.reset", "earliest", "isolation.level", "read_committed"));
        settings.putAll(more);
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    private ConfigEntry setting(String topic, String name) throws Exception {
        return kafka.admin()
                .describeConfigs(List.of(topic(topic)))
                .all()
                .get()
                .get(topic(topic))
                .get(name);
    }

    private static ConfigResource topic(String name) {
        return new ConfigResource(ConfigResource.Type.TOPIC, name);
    }

    private List<ProcessHandle> workloads() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").endsWith(marker))
                .flatMap(shell -> Stream.concat(Stream.of(shell), shell.descendants()))
                .toList();
    }

    private static String hostName() throws IOException {
        return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    }

    private <T extends AutoCloseable> T keep(T server) {
        started.push(server);
        return server;
    }
}
