package dev.slipway.node.driver.heat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.node.Fixtures;
import dev.slipway.node.driver.Execution;
import dev.slipway.node.driver.Launch;
import dev.slipway.node.driver.Workspace;
import dev.slipway.node.journal.AvroFile;
import dev.slipway.node.openstack.Clouds;
import dev.slipway.node.source.QuietFetchContext;
import dev.slipway.node.transfer.TransferConfiguration;
import dev.slipway.node.transfer.Transfers;
import dev.slipway.schemas.journal.StackEntry;
import dev.slipway.schemas.node.Briefing;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a stand-in for Heat is sent, which has the stack already unless a test says otherwise. OpenStackIT has the real one. */
class HeatDriverTest {

    private final AnnotationConfigApplicationContext node = new AnnotationConfigApplicationContext();
    private final List<JsonNode> updates = new CopyOnWriteArrayList<>();

    @TempDir
    Path data;

    private HttpServer heat;
    /** Null while there is no stack. */
    private volatile List<String> tags = List.of("slipway-node-there", "slipway-cluster-ours");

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
        tags = List.of("slipway-node-there", "slipway-cluster-theirs");

        assertThatThrownBy(() -> send("shop")).hasMessageContaining("another cluster's");
        assertThat(updates).isEmpty();
    }

    @Test
    void aNodeThatHasChangedClustersKeepsItsOwnStack() throws Exception {
        remember();
        tags = List.of("slipway-node-here", "slipway-cluster-former");

        send("shop");

        assertThat(updates).hasSize(1);
    }

    @Test
    void aStackThatSlipwayDidNotMakeIsNeitherUpdatedNorDeleted() throws Exception {
        tags = List.of("production");
        assertThatThrownBy(() -> send("shop")).hasMessageContainingAll("did not make", "slipway-node-here");

        remember();
        assertThatThrownBy(() -> send("shop")).hasMessageContaining("did not make");
        release("purge");

        assertThat(updates).isEmpty();
        assertThat(tags).containsExactly("production");
    }

    @Test
    void aStackOfTheFirstReleaseHasOnlyItsNodesTagAndIsTakenOver() throws Exception {
        tags = List.of("slipway-node-there");

        send("shop");

        assertThat(tags).containsExactly("slipway-node-here", "slipway-cluster-ours");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStackThatADeploymentTookForNewOutlivesItsUndoAndGoesWithAPurge(boolean sent) throws Exception {
        remember();
        tags = List.of("slipway-node-here");
        node.getBean(HeatDriver.class).protectFromUndo(volume(), "first");
        if (sent) {
            send("shop");
        }

        assertThatThrownBy(() -> release("first")).hasMessageContaining("kept until a purge");
        assertThat(tags).isNotNull();

        release("purge");
        assertThat(tags).isNull();
    }

    @Test
    void aStackThatADeploymentMadeGoesWithItsUndoEvenIfTheVolumeRemembersAnOlderOne() throws Exception {
        remember();
        tags = null;
        node.getBean(HeatDriver.class).protectFromUndo(volume(), "first");
        send("shop");
        assertThat(tags).isNotNull();

        release("first");

        assertThat(tags).isNull();
    }

    @Test
    void theStackOfAnotherNodeCanBeDeletedOnlyOnceItHasComeUp() throws Exception {
        Execution run = send("shop");
        run.awaitSetUp(context("shop"));
        release("first");
        assertThat(tags).isNotNull();

        run.cameUp();
        release("purge");
        assertThat(tags).isNull();
    }

    @Test
    void anEnvironmentThatIsNotGrantedTheCloudSendsNothing() {
        assertThatThrownBy(() -> send("other")).hasMessageContaining("slipway.node.openstack.environments");
        assertThat(updates).isEmpty();
    }

    private Path volume() throws IOException {
        return Files.createDirectories(data.resolve(Volumes.STACK));
    }

    private void remember() throws IOException {
        var entry = StackEntry.newBuilder()
                .setName("slipway.shop.web.0")
                .setNode("here")
                .setStallTimeoutMillis(60_000);
        AvroFile.write(StackRun.entryIn(volume()), entry.build());
    }

    private void release(String deploymentId) throws Exception {
        node.getBean(HeatDriver.class).release(volume(), deploymentId, context("shop"));
    }

    private QuietFetchContext context(String environment) {
        return new QuietFetchContext(node.getBean(Transfers.class), data, environment);
    }

    private Execution send(String environment) throws Exception {
        QuietFetchContext context = context(environment);
        Workspace workspace = context.workspace();
        Files.writeString(workspace.folder().resolve("template"), "parameters:\n  key: {type: string}\n");
        Workload stack = Fixtures.workload().setSecrets(Map.of("key", "key")).build();
        Map<String, Path> volumes = Map.of(Volumes.STACK, volume());
        return node.getBean(HeatDriver.class)
                .start(
                        new Launch(
                                "here",
                                workspace,
                                stack,
                                "127.0.0.1",
                                Map.of(),
                                volumes,
                                Map.of("key", "k"),
                                Map.of(),
                                Briefing.newBuilder().build()),
                        context);
    }

    /** Each request is complete at once, and leaves one event. */
    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (exchange.getRequestMethod().equals("DELETE")) {
                tags = null;
            } else if (!exchange.getRequestMethod().equals("GET")) {
                JsonNode update =
                        JsonMapper.shared().readTree(exchange.getRequestBody().readAllBytes());
                updates.add(update);
                tags = List.of(update.path("tags").asString().split(","));
            }
            String stack = """
                    {"id": "1", "stack_name": "slipway.shop.web.0", "stack_status": "CREATE_COMPLETE", "tags": %s}
                    """.formatted(JsonMapper.shared().writeValueAsString(tags));
            String event = """
                    {"id": "e%d", "resource_name": "slipway.shop.web.0", "resource_status": "CREATE_COMPLETE"}
                    """.formatted(updates.size());
            boolean seen = String.valueOf(exchange.getRequestURI().getQuery()).contains("marker=e" + updates.size());
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write("{\"events\": [%s], \"stacks\": [%s]}"
                            .formatted(seen ? "" : event, tags == null ? "" : stack)
                            .getBytes(UTF_8));
        }
    }
}
