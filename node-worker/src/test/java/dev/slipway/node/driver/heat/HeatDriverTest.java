package dev.slipway.node.driver.heat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.node.Fixtures;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.source.QuietErrand;
import dev.slipway.node.transfer.TransferConfiguration;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.journal.StackEntry;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.topic.ClusterFolder;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a stand-in for Heat is sent, which has the stack already. OpenStackIT has the real one. */
class HeatDriverTest {

    private final AnnotationConfigApplicationContext node = new AnnotationConfigApplicationContext();
    private final List<JsonNode> updates = new CopyOnWriteArrayList<>();

    @TempDir
    Path data;

    private HttpServer heat;
    private volatile String clusterOfStack = "ours";

    @BeforeEach
    void start() throws IOException {
        AvroBytes.trustGeneratedClasses();
        heat = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        heat.createContext("/", this::answer);
        heat.start();
        Path clouds = Files.writeString(
                data.resolve("clouds.yaml"),
                "clouds: {ours: {auth_type: none, auth: {endpoint: 'http://127.0.0.1:%d/v1/shop'}}}"
                        .formatted(heat.getAddress().getPort()));
        Map<String, Object> settings = Map.of(
                "slipway.node.data-dir",
                data.toString(),
                "slipway.node.openstack.clouds-file",
                clouds.toString(),
                "slipway.node.openstack.cloud",
                "ours",
                "slipway.node.openstack.environments",
                "shop");
        node.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
        Files.writeString(data.resolve(ClusterFolder.FILE), Topics.ASSIGNMENTS.name() + "=ours with 8 partitions");
        ClusterFolder folder = ClusterFolder.open(data, List.of());
        node.registerBean(ClusterFolder.class, () -> folder);
        node.register(TransferConfiguration.class, Clouds.class, HeatDriver.class);
        node.refresh();
    }

    @AfterEach
    void stop() {
        node.close();
        heat.stop(0);
    }

    @Test
    void theStackOfAnotherNodeIsTakenOverWithItsSecretsHidden() throws Exception {
        send("shop");

        assertThat(updates).hasSize(1);
        assertThat(updates.get(0).path("template").asString()).contains("key: {type: string, hidden: true}");
        assertThat(updates.get(0).path("tags").asString()).isEqualTo("slipway-node-here,slipway-cluster-ours");
    }

    @Test
    void theStackOfAnotherClusterIsLeftAlone() {
        clusterOfStack = "theirs";

        assertThatThrownBy(() -> send("shop")).hasMessageContaining("another cluster's");
        assertThat(updates).isEmpty();
    }

    @Test
    void aNodeThatHasChangedClustersKeepsItsOwnStack() throws Exception {
        var own = StackEntry.newBuilder().setName("slipway.shop.web.0").build();
        AvroFile.write(StackRun.entryIn(Files.createDirectory(data.resolve("kept"))), own);
        clusterOfStack = "former";

        send("shop");

        assertThat(updates).hasSize(1);
    }

    @Test
    void anEnvironmentThatIsNotGrantedTheCloudSendsNothing() {
        assertThatThrownBy(() -> send("other")).hasMessageContaining("slipway.node.openstack.environments");
        assertThat(updates).isEmpty();
    }

    private void send(String environment) throws Exception {
        var errand = new QuietErrand(node.getBean(Transfers.class), data, environment);
        Workspace workspace = errand.workspace();
        Files.writeString(workspace.folder().resolve("template"), "parameters:\n  key: {type: string}\n");
        Workload stack = Fixtures.workload().setSecrets(Map.of("key", "key")).build();
        Map<String, Path> volumes = Map.of(Volumes.STACK, Files.createDirectories(data.resolve("kept")));
        node.getBean(HeatDriver.class)
                .start(
                        new Launch(
                                "here", workspace, stack, "127.0.0.1", Map.of(), volumes, Map.of("key", "k"), Map.of()),
                        errand);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!exchange.getRequestMethod().equals("GET")) {
                updates.add(
                        JsonMapper.shared().readTree(exchange.getRequestBody().readAllBytes()));
            }
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("""
                    {"events": [], "stacks": [{"id": "1", "stack_name": "slipway.shop.web.0",
                      "stack_status": "CREATE_COMPLETE", "tags": ["slipway-node-there", "slipway-cluster-%s"]}]}
                    """.formatted(clusterOfStack).getBytes(UTF_8));
        }
    }
}
