package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.view.Preview;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcceptingTest extends GatewayCase {

    @Test
    void anIdFromOneGatewayIsKnownOnTheOtherWithoutAnOrchestrator() {
        var accepted = first.post(path + "/deployments?message=why%20not&refresh=true&purge=true", PLAN)
                .expect(202);
        String next = deploy();

        var seen = second.get(accepted.header("Location")).expect(200);
        assertThat(seen.json()).isEqualTo(accepted.json());
        assertThat(seen.text())
                .contains(
                        "\"state\":\"QUEUED\",\"revision\":0",
                        "\"message\":\"why not\"",
                        "\"error\":null",
                        "\"instances\":[]");
        assertThat(Instant.parse(seen.at("/createdAt"))).isBeforeOrEqualTo(Instant.now());
        assertThat(second.get("/v1/deployments/" + next).at("/queuePosition")).isEqualTo("2");
        assertThat(second.get(path).at("/status")).isEqualTo("NEVER_DEPLOYED");
        assertThat(second.get("/v1/environments?limit=1000").each("items", "name"))
                .contains(name);
        Request request = awaitRequest(1);
        assertThat(request.getPlan().getWorkloads())
                .extracting(Workload::getName)
                .containsExactly("web");
        assertThat(List.of(request.getRefresh(), request.getPurge(), request.getDryRun()))
                .containsExactly(true, true, false);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"application/x-www-form-urlencoded", "multipart/form-data; boundary=x", "text/plain", "nonsense"
            })
    void aPlanArrivesWholeUnderAnyContentType(String type) {
        first.with("Content-Type", type)
                .post(path + "/deployments?message=m", PLAN + "    args: [a&dryRun=true%]\n")
                .expect(202);

        assertThat(awaitRequest(1).getPlan().getWorkloads().get(0).getArgs()).containsExactly("a&dryRun=true%");
    }

    @Test
    void oneKeyIsOneDeploymentThroughBothGatewaysAtOnce() {
        List<String> ids = Stream.of(first, second, first, second)
                .map(gateway -> gateway.key(name).begin("POST", path + "/deployments", PLAN))
                .toList()
                .stream()
                .map(reply -> reply.join().expect(202).at("/id"))
                .distinct()
                .toList();

        assertThat(ids).hasSize(1);
        assertThat(second.get("/v1/deployments?environment=" + name).each("items", "id"))
                .isEqualTo(ids);
        second.key(name).post(path + "/deployments", PLAN + "    replicas: 2\n").expect(422);
        second.key(name).post(path + "/deployments?purge=true", PLAN).expect(422);
    }

    @Test
    void ofTwoRacingBodiesWithOneKeyOnlyTheFirstOnTheTopicIsAccepted() {
        var one = first.key(name).begin("POST", path + "/deployments?message=one", PLAN);
        var two = second.key(name).begin("POST", path + "/deployments?message=two", PLAN);

        boolean oneWon = awaitRequest(1).getMessage().equals("one");
        one.join().expect(oneWon ? 202 : 422);
        two.join().expect(oneWon ? 422 : 202);
    }

    @Test
    void aRetryIsAnsweredThoughItsFirstAttemptMovedTheVersionOn() {
        String route = path + "/deployments?baseVersion=0";
        String accepted = first.key(name).post(route, PLAN).expect(202).at("/id");
        String fingerprint = awaitRequest(1).getFingerprint();
        cluster.write(
                views.deployed(),
                views.deployment(accepted, DeploymentState.SUCCEEDED, 5, view -> view.setFingerprint(fingerprint)));

        assertThat(second.key(name).post(route, PLAN).expect(202).at("/state")).isEqualTo("SUCCEEDED");
        assertThat(second.post(route, PLAN).expect(409).text()).contains("version 0", "at 1");
        assertThat(cluster.requests(name)).hasSize(1);
    }

    @Test
    void whatTheFleetCannotRunIsListedWithTheParsersFaults() {
        var refused =
                first.post(path + "/deployments", """
                workloads:
                  a:
                    command: [x]
                    helth: {}
                    node: edge-2
                  b:
                    type: vm
                    artifact: {url: "http://127.0.0.1/disk.qcow2"}
                  c:
                    command: [x]
                    nodeLabels: {region: us}
                    resources: {memory: 2Gi}
                    artifact: {blob: "sha256:%s"}
                """.formatted("0".repeat(64))).expect(422);

        assertThat(refused.each("errors", "line")).containsExactly("4", "5", "7", "11", "12", "13");
        assertThat(refused.text())
                .contains(
                        "health",
                        "did you mean 'edge-1'",
                        "install qemu-system-x86",
                        "region=eu",
                        "1024Mi",
                        "not been uploaded");
        first.get(path).expect(404);
    }

    @ParameterizedTest
    @CsvSource({
        "dryrun=true, did you mean 'dryRun'",
        "dryRun, expected a value",
        "dryRun=perhaps, true or false",
        "dryRun=true&dryRun=false, expected one value",
        "baseVersion=latest, whole number",
        "upload=app.zip, sha256:HEX:PATH",
        "message=%FF, percent-encoded"
    })
    void aBadQueryIsRefusedByNameAndDeploysNothing(String query, String reason) {
        assertThat(first.post(path + "/deployments?" + query, PLAN).expect(400).text())
                .contains(reason);
        assertThat(cluster.requests(name)).isEmpty();
    }

    @Test
    void everyRefusalIsAProblem() {
        first.post(path + "/deployments", "workloads: [unclosed").expect(400);
        first.post("/v1/environments/Not_A_Label/deployments", PLAN).expect(422);
        first.get("/v1/nothing").expect(404);
        first.get("/v1/environments/a;b").expect(400);
        first.get("/v1/environments/a%2Fb").expect(400);
        first.get("/v1/deployments?limit=0").expect(400);
        first.get("/v1/deployments?cursor=nonsense").expect(400);
        first.get("/v1/deployments?state=DONE").expect(400);
        first.with("Accept", "text/event-stream")
                .get("/v1/deployments/none/events")
                .expect(404);
        first.with("Accept", "text/html").post(path + "/deployments", PLAN).expect(406);
        assertThat(first.put("/v1/deployments", "").expect(405).header("Allow")).isEqualTo("GET");
        assertThat(cluster.requests(name)).isEmpty();
    }

    @Test
    void aLargePlanAndAFullQueueAreRefused() {
        byte[] large = (PLAN + "#".repeat(3000)).getBytes(UTF_8);
        var withoutLength = HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large));
        second.begin("POST", path + "/deployments", withoutLength).join().expect(413);

        cluster.write(views.environment(view -> view.setQueued(2)));
        second.post(path + "/deployments", PLAN).expect(202);
        assertThat(second.post(path + "/deployments", PLAN).expect(429).header("Retry-After"))
                .isNotNull();
    }

    @Test
    void aDryRunShowsThePreviewAndLeavesItsKeyFreeForTheRealRun() {
        var trial = first.key(name).begin("POST", path + "/deployments?dryRun=true", PLAN);
        Request request = awaitRequest(1);
        Preview preview = Preview.newBuilder().setAdded(List.of("web")).build();
        cluster.write(views.verdict(request, verdict -> verdict.setPreview(preview)));

        assertThat(request.getDryRun()).isTrue();
        assertThat(trial.join().expect(200).text()).contains("\"added\":[\"web\"]", "\"unresolved\":[]");
        first.get(path).expect(404);
        assertThat(first.key(name).post(path + "/deployments", PLAN).expect(202).at("/id"))
                .isNotEqualTo(request.getId());
    }

    @Test
    void aCancelIsRefusedOnceTheDeploymentHasEndedUnlessItIsARetry() {
        String accepted = deploy();
        String cancel = "/v1/deployments/" + accepted + "/cancel";
        first.key(name).post(cancel, "").expect(202);
        assertThat(awaitRequest(2).getDeploymentId()).isEqualTo(accepted);
        cluster.write(views.deployment(accepted, DeploymentState.CANCELLED, 2));

        second.key(name).post(cancel, "").expect(202);
        second.post(cancel, "").expect(409);
    }

    @Test
    void rollbackRestartAndDeletionNeedSomethingToActOn() {
        first.delete(path).expect(404);
        cluster.write(views.version(1, Views.web()), views.deployed());

        first.post(path + "/rollback", "{\"version\": 7}").expect(422);
        assertThat(first.post(path + "/rollback", "{\"verson\": 1}").expect(422).text())
                .contains("did you mean 'version'");
        first.post(path + "/workloads/api/restart", "").expect(404);
        assertThat(first.post(path + "/rollback", "{\"version\": 1}")
                        .expect(202)
                        .at("/kind"))
                .isEqualTo("ROLLBACK");
        assertThat(first.post(path + "/workloads/web/restart", "").expect(202).at("/kind"))
                .isEqualTo("RESTART");
        assertThat(first.delete(path + "?abandon=true").expect(202).at("/kind")).isEqualTo("DELETE");
        List<Request> requests = cluster.requests(name);
        assertThat(requests).hasSize(3);
        assertThat(requests.get(0).getVersion()).isEqualTo(1);
        assertThat(requests.get(1).getWorkloadName()).isEqualTo("web");
        assertThat(requests.get(2).getAbandon()).isTrue();
    }
}
