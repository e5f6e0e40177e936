package dev.slipway.system.monitoring;

import static dev.slipway.system.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.DOUBLE;

import dev.slipway.system.harness.Api;
import dev.slipway.system.harness.Builds;
import dev.slipway.system.harness.Deployment;
import dev.slipway.system.harness.Environment;
import dev.slipway.system.harness.Hub;
import dev.slipway.system.harness.HubFile;
import dev.slipway.system.harness.Platform;
import dev.slipway.system.harness.Program;
import dev.slipway.system.harness.Tools;
import dev.slipway.system.harness.Worker;
import dev.slipway.system.harness.Workload;
import dev.slipway.system.monitoring.Collector.Span;
import io.opentelemetry.proto.trace.v1.Status.StatusCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What operators see of one short day: a deployment over two nodes, a failure with the same artifact, and some garbage. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(2)
class MonitoringIT {

    private static final String CALLERS_TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String CALLERS_SPAN = "b7ad6b7169203331";
    private static final String SECRET = "hunter2";
    private static final Pattern SELECTOR = Pattern.compile("\\b(slipway_\\w+|up\\b)(\\{[^}]*})?");

    private final String nodeAddress = "127.0.0.1:" + Program.freePort();
    private final Deque<AutoCloseable> running = new ArrayDeque<>();

    private Collector collector;
    private Platform platform;
    private Worker worker;
    private Prometheus prometheus;
    private HubFile file;
    private Deployment succeeded;
    private Deployment failed;

    @BeforeAll
    void liveThroughTheDay() throws Exception {
        Hub hub = keep(new Hub());
        collector = keep(new Collector());
        platform = keep(Platform.start("monitored", traced("--logging.structured.format.file=logstash")));
        if (Prometheus.isInstalled()) {
            String token = platform.api()
                    .post("/v1/tokens", Map.of("subject", "prometheus", "role", "read", "environments", List.of("*")))
                    .json()
                    .path("token")
                    .asString();
            prometheus = keep(new Prometheus(URI.create(platform.api().url()).getAuthority(), token, nodeAddress));
        }
        worker = keep(platform.join(
                traced("--slipway.node.monitor.port=" + nodeAddress.split(":")[1])));
        if (prometheus != null) {
            prometheus.awaitTargets(2);
        }

        file = hub.serve(Builds.zip("1", Builds.MIB));
        Api caller = platform.api().withHeader("traceparent", "00-" + CALLERS_TRACE + "-" + CALLERS_SPAN + "-01");
        succeeded = new Environment(caller, "shop", hub)
                .deploy(Workload.script("web", "exec sleep 600")
                        .anywhere()
                        .with("replicas", 2)
                        .with("artifact", file.artifact())
                        .with("env", Map.of("PASSWORD", SECRET)));
        failed = platform.environment("batch", hub)
                .submit(Workload.crashing("report").with("artifact", file.artifact()));
        failed.failsWith("EXITED");
        try (var producer =
                new KafkaProducer<>(platform.kafkaSettings(Map.of()), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("slipway.requests", "stray", SECRET))
                    .get();
        }
        await("the garbage is buried")
                .until(() ->
                        platform.api().read("/v1/dead-letters").path("items").size() == 1);
    }

    @AfterAll
    void stop() throws Exception {
        for (AutoCloseable part : running) {
            part.close();
        }
    }

    @Test
    void theMetricsCountWhatHappened() {
        Map<String, Double> expected = Map.of(
                "slipway_deployments_finished_total{kind='DEPLOY', outcome='SUCCEEDED'}", 1.0,
                "sum(slipway_deployments_finished_total)", 2.0,
                "slipway_deployment_errors_total{code='EXITED'}", 1.0,
                "slipway_stage_duration_seconds_count{stage='STARTING'}", 3.0,
                "sum(slipway_deployments)", 0.0,
                "slipway_nodes{state='ONLINE'}", 2.0,
                "slipway_dead_letters_total", 1.0,
                "sum(slipway_artifact_fetches_total{source='cache'})", 1.0,
                "sum(slipway_artifact_fetches_total{source='peer'})", 1.0,
                "count(count by (consumer) (slipway_consumer_lag_records))", 3.0);

        expected.forEach((query, value) -> await(query)
                .untilAsserted(() -> assertThat(prometheus().query(query)).containsExactly(value)));
        await("the totals are there").untilAsserted(() -> {
            assertThat(prometheus().query("sum by (source) (slipway_download_bytes_total)"))
                    .hasSize(2)
                    .allSatisfy(bytes -> assertThat(bytes).isGreaterThanOrEqualTo(file.size()));
            // Each of the two replicas had to stay up for two seconds.
            assertThat(prometheus().query("sum(slipway_stage_duration_seconds_sum)"))
                    .singleElement(DOUBLE)
                    .isGreaterThan(3.5);
        });
    }

    @Test
    void everyQueryOfTheDashboardFindsANumber() {
        List<String> queries = JsonMapper.shared()
                .readTree(Prometheus.SHIPPED.resolve("dashboard.json"))
                .findValuesAsString("expr");

        assertThat(queries).hasSizeGreaterThan(15);
        for (String query : queries) {
            String filledIn = query.replace("$__rate_interval", "5m").replace("$__range", "1h");
            await(query)
                    .untilAsserted(
                            () -> assertThat(prometheus().query(filledIn)).anyMatch(Double::isFinite));
        }
    }

    @Test
    void everyAlertWatchesSeriesThatExist() {
        assertThat(prometheus().rules()).isNotEmpty().allSatisfy(rule -> {
            assertThat(rule.path("health").asString()).isEqualTo("ok");
            // Nothing has made this gateway answer with a server error.
            String query = rule.path("query").asString().replace("\"5..\"", "\"2..\"");
            assertThat(SELECTOR.matcher(query).results().map(MatchResult::group))
                    .isNotEmpty()
                    .allSatisfy(selector -> await(selector)
                            .until(() -> !prometheus().query(selector).isEmpty()));
        });
        await("the dead letter is noticed")
                .untilAsserted(() -> assertThat(
                                prometheus().query("ALERTS{alertname='SlipwayDeadLetters', alertstate='firing'}"))
                        .hasSize(1));
    }

    @Test
    void everyAlertIsSeenToFire() throws Exception {
        List<String> alerts = prometheus().rules().stream()
                .map(rule -> rule.path("name").asString())
                .toList();
        Object cases = new Yaml().load(Files.readString(Prometheus.SHIPPED.resolve("alerts-test.yaml")));
        JsonNode tests = JsonMapper.shared().valueToTree(cases);

        assertThat(tests.findParents("exp_alerts").stream()
                        .map(test -> test.path("alertname").asString()))
                .containsExactlyInAnyOrderElementsOf(alerts);
        var verdict = Prometheus.promtool("test", "rules", "alerts-test.yaml");
        assertThat(verdict.exitCode()).as(verdict.output()).isZero();
    }

    @Test
    void noMetricNamesADeploymentAndOnlyThoseBehindATokenNameAnEnvironment() {
        assertThat(platform.api().get("/actuator/prometheus").expect(200).text())
                .contains("environment=\"shop\"")
                .doesNotContain(succeeded.id(), SECRET);
        assertThat(Api.at(nodeAddress).get("/actuator/prometheus").expect(200).text())
                .contains("slipway_download_bytes_total")
                .doesNotContain(succeeded.id(), "shop", SECRET);
    }

    @Test
    void aWorkerWithAPortAnswersProbesAndNothingElse() {
        Api node = Api.at(nodeAddress);

        assertThat(node.read("/actuator/health/liveness").path("status").asString())
                .isEqualTo("UP");
        assertThat(node.read("/actuator/health/readiness").path("status").asString())
                .isEqualTo("UP");
        node.get("/actuator/env").expect(404);
        node.post("/actuator/prometheus").expect(405);
    }

    @Test
    void oneTraceLeadsFromTheCallersPostToRunningOnBothNodes() {
        await("all spans have arrived").untilAsserted(() -> {
            Span post = only(childrenOf(CALLERS_SPAN), "POST /v1/environments/{environment}/deployments");
            assertThat(post.service()).isEqualTo("slipway-gateway");
            assertThat(childrenOf(post.id()))
                    .extracting(span -> span.service() + " " + span.name())
                    .containsExactlyInAnyOrder(
                            "slipway-orchestrator queue",
                            "slipway-orchestrator rollout",
                            "slipway-node instance",
                            "slipway-node instance");
            assertThat(childrenOf(post.id()))
                    .allSatisfy(span ->
                            assertThat(span.attributes()).containsEntry("slipway.deployment.id", succeeded.id()));
            assertThat(childrenOf(post.id()))
                    .filteredOn(span -> span.name().equals("instance"))
                    .allSatisfy(instance -> {
                        assertThat(instance.took()).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
                        assertThat(childrenOf(instance.id()))
                                .extracting(Span::name)
                                .containsSubsequence("DOWNLOADING", "UNPACKING", "STARTING", "RUNNING");
                    })
                    .extracting(instance -> instance.attributes().get("slipway.node"))
                    .containsExactlyInAnyOrder("local", worker.id());
        });
        assertThat(collector.spans().toString()).doesNotContain(SECRET);
    }

    @Test
    void aFailureIsMarkedInATraceThatTheGatewayStarted() {
        await("all spans have arrived").untilAsserted(() -> {
            List<Span> spans = collector.spans().stream()
                    .filter(span -> failed.id().equals(span.attributes().get("slipway.deployment.id")))
                    .toList();
            assertThat(spans)
                    .hasSize(4)
                    .extracting(Span::trace)
                    .containsOnly(spans.isEmpty() ? "" : spans.get(0).trace())
                    .doesNotContain(CALLERS_TRACE);
            assertThat(List.of(only(spans, "rollout"), only(spans, "instance"))).allSatisfy(span -> {
                assertThat(span.status().getCode()).isEqualTo(StatusCode.STATUS_CODE_ERROR);
                assertThat(span.status().getMessage()).isEqualTo("EXITED");
            });
        });
    }

    @Test
    void everyServiceLogsTheDeploymentsIdAsAField() throws IOException {
        List<JsonNode> lines = Files.readAllLines(platform.data().resolve("logs/slipway.log")).stream()
                .map(JsonMapper.shared()::readTree)
                .toList();

        assertThat(lines)
                .filteredOn(line -> line.path("deploymentId").asString("").equals(succeeded.id()))
                .allSatisfy(line -> assertThat(line.path("traceId").asString()).isEqualTo(CALLERS_TRACE))
                .extracting(line -> line.path("logger_name").asString().split("\\.")[2])
                .contains("gateway", "orchestrator", "node");
        assertThat(lines.toString()).doesNotContain(SECRET);
        assertThat(Files.readAllLines(worker.data().resolve("logs/slipway.log")))
                .anySatisfy(line -> assertThat(line).contains("deploymentId=" + succeeded.id(), "is RUNNING"));
    }

    @Test
    void theCommandLineListsDeadLettersAndGivesAValueOnlyWhenAskedForIt() {
        assertThat(platform.cli("dead-letters").succeeded().output())
                .contains("slipway.requests", "stray", "Confluent wire format")
                .doesNotContain(SECRET);

        String id = platform.api().read("/v1/dead-letters").at("/items/0/id").toString();
        assertThat(Base64.getDecoder()
                        .decode(platform.cli("dead-letters", id, "--json")
                                .json()
                                .path("value")
                                .asString()))
                .asString(UTF_8)
                .isEqualTo(SECRET);
    }

    private Prometheus prometheus() {
        Tools.require(
                prometheus != null,
                "This needs prometheus and promtool on the PATH, as from Debian's package prometheus.");
        return prometheus;
    }

    private List<Span> childrenOf(String parent) {
        return collector.spans().stream()
                .filter(span ->
                        span.trace().equals(CALLERS_TRACE) && span.parent().equals(parent))
                .toList();
    }

    private static Span only(List<Span> spans, String name) {
        List<Span> named =
                spans.stream().filter(span -> span.name().equals(name)).toList();
        assertThat(named).as("%s among %s", name, spans).hasSize(1);
        return named.get(0);
    }

    private Object[] traced(String setting) {
        return Stream.concat(collector.settings().stream(), Stream.of(setting)).toArray();
    }

    private <T extends AutoCloseable> T keep(T part) {
        running.push(part);
        return part;
    }
}
