package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.node.SignalKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.NodeStatus;
import dev.slipway.schemas.topic.Topics;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ReadingTest extends GatewayCase {

    @Test
    void aReadSeesWhatWasCommittedBeforeItAndNothingThatWasAborted() {
        for (int revision = 1; revision <= 10; revision++) {
            cluster.write(views.deployment(id, DeploymentState.RUNNING, revision));
            assertThat(second.get("/v1/deployments/" + id).at("/revision")).isEqualTo(Integer.toString(revision));
        }
        cluster.abort(views.deployment(id, DeploymentState.FAILED, 11));
        cluster.write(views.deployed());

        assertThat(second.get("/v1/deployments/" + id).at("/state")).isEqualTo("RUNNING");
    }

    @Test
    void aRecordThatCannotBeReadIsSkipped() {
        int partition = Topics.VIEWS.partitionOf(name);
        cluster.commit(List.of(
                new ProducerRecord<>(
                        Topics.VIEWS.name(), partition, "environment/" + name + "/", "garbage".getBytes(UTF_8)),
                new ProducerRecord<>(Topics.VIEWS.name(), partition, "no slashes", null)));
        cluster.write(views.deployed());

        assertThat(first.get(path).expect(200).at("/health")).isEqualTo("HEALTHY");
    }

    @Test
    void listsAreNewestFirstFilteredAndPaged() {
        cluster.write(IntStream.rangeClosed(1, 5)
                .mapToObj(n -> views.deployment(
                        id + n,
                        DeploymentState.RUNNING,
                        1,
                        view -> view.getStatus().setCreatedAt(Instant.ofEpochSecond(n))))
                .toArray(Views.Keyed[]::new));
        cluster.write(
                views.pruned(id + 1),
                views.deployment(
                        id + 3,
                        DeploymentState.FAILED,
                        2,
                        view -> view.getStatus().setCreatedAt(Instant.ofEpochSecond(3))));
        String list = "/v1/deployments?environment=" + name;

        var page = first.get(list + "&limit=2");
        var rest = second.get(list + "&limit=2&cursor=" + page.at("/next"));
        assertThat(page.each("items", "id")).containsExactly(id + 5, id + 4);
        assertThat(rest.each("items", "id")).containsExactly(id + 3, id + 2);
        assertThat(rest.at("/next")).isEqualTo("null");
        assertThat(first.get(list + "&state=running").each("items", "id")).containsExactly(id + 5, id + 4, id + 2);
        assertThat(first.get("/v1/deployments?state=FAILED").each("items", "id"))
                .contains(id + 3)
                .doesNotContain(id + 2);
        first.get("/v1/deployments/" + id + 1).expect(404);
    }

    @Test
    void versionsComeNewestFirstWithPlansThatCanBePostedAgain() {
        cluster.write(views.version(9, Views.web()), views.version(10, Views.web()), views.deployed());

        assertThat(first.get(path + "/versions").each("items", "version")).containsExactly("10", "9");
        first.get(path + "/versions/8").expect(404);
        first.post(path + "/deployments", first.get(path + "/versions/9").at("/plan"))
                .expect(202);
        assertThat(awaitRequest(1).getPlan().getWorkloads()).containsExactly(Views.web());
    }

    @Test
    void endpointsAreTheAddressesThatServe() {
        List<InstanceStatus> instances = List.of(
                Views.instance("web", 0)
                        .setAddresses(Map.of("http", "edge-1:80"))
                        .setServing(true)
                        .build(),
                Views.instance("web", 1)
                        .setAddresses(Map.of("http", "edge-1:81"))
                        .build());
        cluster.write(views.environment(view -> view.getStatus().setInstances(instances)));

        assertThat(first.get(path + "/endpoints").at("/items"))
                .isEqualTo("[{\"workload\":\"web\",\"port\":\"http\",\"addresses\":[\"edge-1:80\"],"
                        + "\"weights\":{\"edge-1:80\":1}}]");
        assertThat(first.get(path + "/endpoints/traefik")
                        .at("/http/services/" + name + "_web_http/loadBalancer/servers"))
                .isEqualTo("[{\"url\":\"http://edge-1:80\"}]");

        cluster.write(views.environment(view -> view.getStatus().setInstances(instances.subList(1, 2))));
        assertThat(first.get(path + "/endpoints/traefik")
                        .at("/http/services/" + name + "_web_http/loadBalancer/servers"))
                .isEqualTo("[]");

        cluster.write(views.environment(view -> view.getStatus().setInstances(List.of())));
        assertThat(first.get(path + "/endpoints/traefik").text()).isEqualTo("{}");
    }

    @Test
    void aNodeIsDrainedAndOnceLostForgotten() {
        String node = "/v1/nodes/" + name;
        cluster.write(Topics.NODE_STATUS, name, Views.node(name, NodeState.ONLINE));
        List<InstanceStatus> instances = List.of(
                Views.instance("web", 0).setNode(name).build(),
                Views.instance("db", 0).setNode(name).setMovable(false).build(),
                Views.instance("elsewhere", 0).build());
        cluster.write(views.environment(view -> view.getStatus().setInstances(instances)));
        first.delete(node).expect(409);

        var drained = onSignal(
                first.begin("PUT", node + "/drain", ""), SignalKind.DRAIN, Views.node(name, NodeState.DRAINING));
        assertThat(drained.expect(200).at("/state")).isEqualTo("DRAINING");
        assertThat(drained.each("moving", "workload")).containsExactly("web");
        assertThat(drained.each("staying", "workload")).containsExactly("db");
        onSignal(first.begin("DELETE", node + "/drain", ""), SignalKind.UNDRAIN, Views.node(name, NodeState.LOST))
                .expect(200);
        onSignal(first.begin("DELETE", node, ""), SignalKind.FORGET, null).expect(204);
        second.get(node).expect(404);
    }

    @Test
    void aNodeIsNotShownOnlineOnceItsSnapshotIsStale() {
        NodeStatus status = Views.node(name, NodeState.ONLINE);
        cluster.write(Topics.NODE_STATUS, name, status);
        assertThat(first.get("/v1/nodes/" + name).at("/state")).isEqualTo("ONLINE");

        status.setStaleAt(Instant.now().minusSeconds(1));
        cluster.write(Topics.NODE_STATUS, name, status);
        assertThat(first.get("/v1/nodes/" + name).at("/state")).isEqualTo("UNKNOWN");

        status.setState(NodeState.LOST);
        cluster.write(Topics.NODE_STATUS, name, status);
        assertThat(first.get("/v1/nodes/" + name).at("/state")).isEqualTo("LOST");
        cluster.write(Topics.NODE_STATUS, name, null);
    }

    @Test
    void theOpenApiDocumentDescribesRoutesBodiesAndRefusals() {
        var document = first.get("/v1/openapi.json").expect(200);
        var fields = document.json().at("/components/schemas/Deployment/properties");
        assertThat(fields.at("/finishedAt/type")).hasToString("[\"string\",\"null\"]");
        assertThat(fields.at("/error/anyOf/1/type").asString()).isEqualTo("null");
        assertThat(fields.at("/id/type").asString()).isEqualTo("string");
        JsonNode deploy = document.json()
                .required("paths")
                .required("/v1/environments/{environment}/deployments")
                .required("post");

        assertThat(deploy.required("parameters").findValuesAsString("name"))
                .contains("dryRun", "baseVersion", "Idempotency-Key")
                .doesNotContain("caller");
        assertThat(deploy.required("responses").propertyNames()).containsExactlyInAnyOrder("200", "202", "default");
        assertThat(deploy.at("/requestBody/content").propertyNames()).contains("application/yaml");
        assertThat(document.json().findValuesAsString("$ref"))
                .isNotEmpty()
                .allMatch(
                        reference -> !document.json().at(reference.substring(1)).isMissingNode());
        assertThat(document.at("/components/schemas/Deployment/properties")).contains("queuePosition");
    }

    private Api.Reply onSignal(CompletableFuture<Api.Reply> call, SignalKind kind, NodeStatus effect) {
        Eventually.until(() ->
                cluster.read(Topics.HEARTBEATS, name).values().stream().anyMatch(signal -> signal.getKind() == kind));
        assertThat(call).isNotDone();
        cluster.write(Topics.NODE_STATUS, name, effect);
        return call.join();
    }
}
