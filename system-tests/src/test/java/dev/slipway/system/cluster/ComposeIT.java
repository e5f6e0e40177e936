package dev.slipway.system.cluster;

import static dev.slipway.system.cluster.Account.GATEWAY;
import static dev.slipway.system.cluster.Account.NODE;
import static dev.slipway.system.cluster.Account.ORCHESTRATOR;
import static dev.slipway.system.cluster.Account.READER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.embedded.EmbeddedRegistry;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.system.faults.rig.BrokerMain;
import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Run;
import dev.slipway.system.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs a broker, nginx and the three services with the settings that Compose would give their containers, each address
 * moved to a free port on loopback. The embedded registry stands in for Confluent's.
 */
@Order(1)
class ComposeIT {

    private static final String TOKEN = "the-admin-token-of-this-test";
    private static final Pattern ADDRESS = Pattern.compile("(?<=//|^)[a-z0-9.-]*:(\\d{4,5})");

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Path folder = Program.newFolder("compose");
    private final Map<Integer, Integer> ports = new HashMap<>();
    private final JsonNode compose = config(folder);

    /** The file as Compose reads it, with a .env as the manual makes it. */
    static JsonNode config(Path folder) {
        Map<String, String> variables = new HashMap<>(
                Map.of("SLIPWAY_TOKEN", TOKEN, "SLIPWAY_NODE_CREDENTIAL", "of-nodes", "REGISTRY_PASSWORD", "unused"));
        Stream.of(Account.values()).forEach(account -> variables.put(account + "_PASSWORD", account.password()));
        return JsonMapper.shared()
                .readTree(Command.of(folder, "docker-compose")
                        .with(variables)
                        .run(
                                "--file=" + Program.installed("deploy/compose/compose.yaml"),
                                "--profile=monitoring",
                                "config",
                                "--format=json"));
    }

    @Test
    @Timeout(400)
    void theServicesDeployWithTheirLoginsAndAReaderOnlyReads() throws Exception {
        startKafka();
        startRegistry();
        start(ORCHESTRATOR, "--server.port=0");
        start(GATEWAY, "--server.port=" + port(7480));
        Run node = start(
                NODE, "--id=local", "--slipway.node.allow-processes=true", "--slipway.node.allow-containers=false");

        Api api = new Api("http://" + address(7480)).withToken(TOKEN);
        node.awaitWhileAlive(
                "the node is online",
                () -> api.answers() && api.get("/v1/nodes/local").status() == 200);
        var job = new Workload("job", Map.of("command", List.of("true"), "lifecycle", "job"));
        String id = api.post("/v1/environments/shop/deployments", Workload.plan(job))
                .expect(202)
                .json()
                .path("id")
                .asString();
        new Deployment(api, id).succeeds();

        assertThat(topics(19092, login(READER.user(), READER.password())))
                .containsExactlyInAnyOrderElementsOf(
                        Topics.PUBLIC.stream().map(Topic::name).toList());
        assertThatThrownBy(() -> topics(19092, login(NODE.user(), NODE.password())))
                .hasCauseInstanceOf(SaslAuthenticationException.class);
        assertThatThrownBy(() -> topics(9092, login(GATEWAY.user(), "a-guess")))
                .hasCauseInstanceOf(SaslAuthenticationException.class);
        assertThatThrownBy(() -> topics(9092, Map.of("default.api.timeout.ms", 2000, "request.timeout.ms", 2000)))
                .hasCauseInstanceOf(TimeoutException.class);

        var registry = new Api("http://" + address(8081));
        Api reader = registry.withHeader(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(("reader:" + READER.password()).getBytes(UTF_8)));
        registry.get("/subjects").expect(401);
        reader.get("/schemas/ids/1").expect(200);
        reader.post("/subjects/slipway.new/versions", Map.of("schema", "\"int\""))
                .expect(403);
        reader.put("/config", Map.of("compatibility", "NONE")).expect(403);
    }

    @AfterEach
    void stopEverything() throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    /** Kafka's image turns KAFKA_A_B into a.b. */
    private void startKafka() throws IOException {
        List<String> settings = new ArrayList<>();
        environment("kafka")
                .forEach((name, value) ->
                        settings.add(name.substring("KAFKA_".length())
                                        .toLowerCase(Locale.ROOT)
                                        .replace('_', '.') + "=" + value));
        settings.addAll(List.of(
                "controller.quorum.voters=1@" + address(9093),
                "log.dirs=" + folder.resolve("kafka"),
                "offsets.topic.num.partitions=1",
                "transaction.state.log.num.partitions=1",
                "log.cleaner.dedupe.buffer.size=4194304"));
        Run broker = new Command(folder, Path.of(System.getProperty("java.home"), "bin", "java"), Map.of())
                .start(
                        "-Xmx384m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        BrokerMain.class.getName(),
                        Files.write(folder.resolve("server.properties"), settings),
                        Uuid.randomUuid());
        started.push(broker::kill);
        Stream.of(Account.values()).forEach(account -> SecuredKafka.grant(account, address(9094)));
    }

    private void startRegistry() throws IOException {
        started.push(EmbeddedRegistry.start(folder.resolve("registry"), port(8082)));
        Path users = Files.writeString(
                folder.resolve("users"),
                compose.at("/configs/registry-users/content").asString());
        String server = Files.readString(Program.installed("deploy/compose/registry-proxy.conf"))
                .replace(
                        compose.at("/services/schema-registry/configs/0/target").asString(), users.toString())
                .replace("listen 8081", "listen " + address(8081));
        started.push(SecuredRegistry.startNginx(folder, onLoopback(server))::kill);
    }

    private Run start(Account account, String... options) {
        Path own = Program.newFolder(account.user());
        Map<String, String> variables = environment(account.user());
        variables.putAll(Map.of("XDG_DATA_HOME", own.toString(), "SERVER_ADDRESS", "127.0.0.1", "SLIPWAY_CACHE", ""));
        List<String> arguments =
                Stream.concat(Stream.of(account.user()), Stream.of(options)).toList();
        Run run = Run.of(Program.command(variables, arguments), own.resolve("output.txt"));
        started.push(run::kill);
        return run;
    }

    private Set<String> topics(int port, Map<String, Object> login) throws ExecutionException, InterruptedException {
        Map<String, Object> settings = new HashMap<>(login);
        settings.put("bootstrap.servers", address(port));
        try (var admin = Admin.create(settings)) {
            return admin.listTopics(new ListTopicsOptions().listInternal(true))
                    .names()
                    .get();
        }
    }

    private static Map<String, Object> login(String user, String password) {
        return Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(user, password));
    }

    private Map<String, String> environment(String service) {
        Map<String, String> variables = new HashMap<>();
        compose.at("/services/" + service + "/environment")
                .forEachEntry((name, value) -> variables.put(name, onLoopback(value.asString())));
        return variables;
    }

    private String onLoopback(String text) {
        return ADDRESS.matcher(text).replaceAll(found -> address(Integer.parseInt(found.group(1))));
    }

    private String address(int inCompose) {
        return "127.0.0.1:" + port(inCompose);
    }

    private int port(int inCompose) {
        return ports.computeIfAbsent(inCompose, unused -> Program.freePort());
    }
}
