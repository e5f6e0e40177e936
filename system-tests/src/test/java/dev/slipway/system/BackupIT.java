package dev.slipway.system;

import static dev.slipway.system.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.embedded.EmbeddedBroker;
import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.schemas.topic.Role;
import dev.slipway.schemas.topic.TopicSettings;
import dev.slipway.schemas.topic.TopicSetup;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.AppReport;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.SystemTest;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One backup of a busy {@code up} goes to another folder, and then into a cluster. A linked node follows both moves. */
@SystemTest
@Order(2)
class BackupIT {

    private static final String NO_CONTAINERS = "--slipway.node.allow-containers=false";
    private static final String SECRET = "hunter2";
    private static final int PARTITIONS = 5;

    private final String expose = "--expose=127.0.0.1:" + Program.freePort();
    private final Path folder = Program.newFolder("backup");
    private final Path file = folder.resolve("slipway.zip");
    private final List<String> accepted = new CopyOnWriteArrayList<>();

    private Hub hub;
    private String token;
    private Workload far;
    private AppReport running;
    private int acceptedBefore;

    @Test
    void historyTokensSecretsAndLinksSurviveAMoveToAnotherFolderAndIntoACluster(Hub hub) throws Exception {
        this.hub = hub;
        try (Platform old = Platform.start("backed-up", expose, NO_CONTAINERS);
                Worker edge = old.link(NO_CONTAINERS)) {
            fill(old, edge);
            Map<String, Map<String, String>> changelogs = changelogs(old.kafkaSettings(Map.of()));
            assertThat(backUpWhileDeploying(old)).contains("Volumes are not in the backup", "rsync ");
            assertThat(Program.run(Map.of(), "restore", file, "--data", old.data())
                            .refusal())
                    .contains("to be empty");
            old.kill();
            assertThat(old.cli("backup", file).refusal()).contains("No `slipway up` is ready");

            moveToAnotherFolder(changelogs);
            moveIntoACluster();
        }
    }

    private void fill(Platform old, Worker edge) throws IOException {
        token = old.api()
                .post("/v1/tokens", Map.of("subject", "ci", "role", "deploy", "environments", List.of("*")))
                .expect(201)
                .json()
                .required("token")
                .asString();
        Environment shop = old.environment("shop", hub);
        HubFile app = hub.serve(Builds.zip("1", 0));
        old.api().put("/v1/blobs/sha256:" + app.sha256(), app.content()).expect(201);
        old.api().put(shop.path() + "/secrets/db", SECRET).expect(201);
        far = shop.app("far")
                .with("artifact", Map.of("blob", "sha256:" + app.sha256()))
                .with("secrets", Map.of("PASSWORD", "db"))
                .on(edge);
        shop.deploy(far);
        running = shop.ask("far");
        old.environment("store", hub).deploy(job(0).with("volumes", Map.of("data", "data")));
        Files.writeString(
                Files.createDirectories(old.data().resolve("secrets/store")).resolve("key"), "a file");
    }

    private String backUpWhileDeploying(Platform old) throws InterruptedException, ExecutionException {
        Environment busy = old.environment("busy", hub);
        ScheduledExecutorService pipeline = Executors.newSingleThreadScheduledExecutor();
        try {
            Future<?> stream = pipeline.scheduleWithFixedDelay(
                    () -> accepted.add(busy.submit(job(accepted.size())).id()), 0, 800, TimeUnit.MILLISECONDS);
            await("deployments stream in").until(() -> accepted.size() >= 3);
            acceptedBefore = accepted.size();
            String output = old.cli("backup", file).succeeded().output();
            if (stream.isDone()) {
                stream.get();
            }
            return output;
        } finally {
            pipeline.shutdown();
            assertThat(pipeline.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    private void moveToAnotherFolder(Map<String, Map<String, String>> changelogs) throws Exception {
        try (Platform moved = Platform.startOn(
                "moved",
                data -> Program.run(Map.of(), "restore", file, "--data", data).succeeded(),
                expose,
                NO_CONTAINERS)) {
            Api api = moved.api().withToken(token);
            for (String id : restoredDeployments(api)) {
                new Deployment(api, id).succeeds();
            }
            assertThat(moved.data().resolve("secrets/store/key")).hasContent("a file");
            assertThat(changelogs(moved.kafkaSettings(Map.of()))).isEqualTo(changelogs);

            var shop = new Environment(api, "shop", hub);
            Deployment next;
            try (var channel = FileChannel.open(moved.data().resolve("backup.lock"), StandardOpenOption.WRITE);
                    FileLock asABackupDoes = channel.lock(1, 1, false)) {
                await("the orchestrator is paused")
                        .until(() -> Files.readString(moved.data().resolve("logs/slipway.log"))
                                .contains("Pausing the orchestrator"));
                next = shop.submit(far, new Workload("second", far.fields()));
                assertThat(next.state())
                        .as("before the orchestrator has reached it")
                        .isEqualTo("QUEUED");
            }
            next.succeeds();
            assertWentOn(shop, "second");
        }
    }

    private void moveIntoACluster() throws Exception {
        try (var broker = EmbeddedBroker.start(folder.resolve("kafka"));
                var registry = EmbeddedRegistry.start(folder.resolve("registry"))) {
            Map<String, String> cluster = Map.of(
                    "SPRING_KAFKA_BOOTSTRAP_SERVERS", broker.bootstrapServers(),
                    "SLIPWAY_SCHEMA_REGISTRY_URL", registry.url(),
                    "SLIPWAY_TOPICS_ASSIGNMENT_PARTITIONS", Integer.toString(PARTITIONS),
                    "SLIPWAY_GATEWAY_BLOB_DIR", folder.resolve("blobs").toString(),
                    "SLIPWAY_GATEWAY_KEYS_DIR", folder.resolve("keys").toString(),
                    "SLIPWAY_GATEWAY_ADMIN_TOKEN", "another-admin-token-than-that-of-up",
                    "SLIPWAY_CACHE", "");
            try (var killed = beginAsARestoreDoes(broker)) {
                assertThat(Program.run(cluster, "restore", file).succeeded().output())
                        .contains("admin token", "--id local", "secrets/*");
            }
            assertThat(Program.run(cluster, "restore", file).refusal()).contains("Expected an empty Kafka");

            int port = Program.freePort();
            Run orchestrator = service(cluster, "orchestrator", "--server.port=" + Program.freePort());
            Run gateway = service(cluster, "gateway", "--server.port=" + port, expose);
            try {
                Api api = Api.at("127.0.0.1:" + port).withToken(token);
                var shop = new Environment(api, "shop", hub);
                gateway.awaitWhileAlive(
                        "the node stops what was deployed after the backup",
                        () -> shop.processes().stream().noneMatch(app -> app.pid() != running.pid()));
                restoredDeployments(api);
                shop.deploy(far, new Workload("third", far.fields()));
                assertWentOn(shop, "third");
                assertThat(api.withToken("another-admin-token-than-that-of-up")
                                .get("/v1/audit")
                                .text())
                        .contains("token.create", "secret.set");
                execThroughASecondGateway(cluster);
            } finally {
                gateway.kill();
                orchestrator.kill();
            }
        }
    }

    /** Those of the stream up to some point, without a gap. */
    private List<String> restoredDeployments(Api api) {
        List<String> restored = api.read("/v1/deployments?environment=busy&limit=500")
                .path("items")
                .valueStream()
                .map(deployment -> deployment.path("id").asString())
                .toList();
        assertThat(restored)
                .hasSizeGreaterThanOrEqualTo(acceptedBefore)
                .containsExactlyInAnyOrderElementsOf(accepted.subList(0, restored.size()));
        return restored;
    }

    private void assertWentOn(Environment shop, String added) {
        assertThat(shop.outcome()).isEqualTo(new Environment.Outcome("DEPLOYED", 2));
        assertThat(shop.pinned(1, "far")).isEqualTo(shop.pinned(2, "far"));
        assertThat(shop.ask("far")).isEqualTo(running);
        assertThat(shop.ask(added).env()).containsEntry("PASSWORD", SECRET);
    }

    /** Leaves the topics, and a transaction that is open. */
    private static KafkaProducer<String, String> beginAsARestoreDoes(EmbeddedBroker broker) throws Exception {
        new TopicSetup(
                        Map.of("bootstrap.servers", broker.bootstrapServers()),
                        Role.ORCHESTRATOR,
                        new TopicSettings(null, null, PARTITIONS, Map.of()),
                        List.of(),
                        refusal -> {})
                .await();
        var producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrapServers(),
                        "transactional.id",
                        "slipway.orchestrator-restore"),
                new StringSerializer(),
                new StringSerializer());
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>(Topics.TOKENS.name(), "half", "written"))
                .get();
        return producer;
    }

    /** The node dials only the first, which passes it on. */
    private void execThroughASecondGateway(Map<String, String> cluster) {
        int port = Program.freePort();
        Run second = Run.of(
                Program.command(
                        cluster,
                        List.of(
                                "gateway",
                                "--server.address=127.0.0.1",
                                "--server.port=" + port,
                                "--slipway.gateway.data-dir=" + folder.resolve("second"))),
                folder.resolve("second.txt"));
        try {
            Api api = Api.at("127.0.0.1:" + port);
            second.awaitWhileAlive("it answers", api::answers);
            assertThat(Program.run(
                                    Map.of("SLIPWAY_URL", api.url(), "SLIPWAY_TOKEN", token),
                                    "exec",
                                    "shop",
                                    "far",
                                    "--",
                                    "printenv",
                                    "PASSWORD")
                            .succeeded()
                            .output())
                    .contains(SECRET);
        } finally {
            second.kill();
        }
    }

    private Run service(Map<String, String> cluster, String name, String... settings) {
        List<String> arguments = new ArrayList<>(List.of(
                name, "--server.address=127.0.0.1", "--slipway.%s.data-dir=%s".formatted(name, folder.resolve(name))));
        arguments.addAll(List.of(settings));
        return Run.of(Program.command(cluster, arguments), folder.resolve(name + ".txt"));
    }

    private static Workload job(int number) {
        return Workload.script("job", "echo " + number).with("lifecycle", "job");
    }

    private static Map<String, Map<String, String>> changelogs(Map<String, Object> kafka) throws Exception {
        try (Admin admin = Admin.create(kafka)) {
            Map<String, Map<String, String>> settings = new HashMap<>();
            admin.describeConfigs(Topics.CHANGELOGS.stream()
                            .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                            .toList())
                    .all()
                    .get()
                    .forEach((topic, config) -> settings.put(
                            topic.name(),
                            config.entries().stream()
                                    .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                                    .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value))));
            return settings;
        }
    }
}
