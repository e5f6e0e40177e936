package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.Lock;
import dev.slipway.schemas.status.VersionRef;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReleasingTest extends GatewayCase {
    private final Views staging = new Views(name + "-staging");
    private final String promotion = "{\"from\": \"" + staging.environment() + "\"}";

    @Test
    void aLockAnswers409WithWhoAndWhyAndLetsACancelThrough() {
        cluster.write(
                views.environment(view -> view.getStatus().setLock(new Lock("ada", "stocktaking", Instant.EPOCH))),
                views.version(1, Views.web()),
                views.deployment(id, DeploymentState.RUNNING, 1),
                staging.deployed(),
                staging.version(1, Views.web()));

        assertThat(List.of(
                        first.post(path + "/deployments", PLAN),
                        first.post(path + "/promotions", promotion),
                        first.post(path + "/rollback", "{\"version\": 1}"),
                        first.delete(path)))
                .allSatisfy(reply -> assertThat(reply.expect(409).at("/detail")).contains("ada", "stocktaking"));
        first.post("/v1/deployments/" + id + "/cancel", "").expect(202);
        assertThat(cluster.requests(name)).extracting(Request::getKind).containsExactly(RequestKind.CANCEL);
    }

    @Test
    void aLockNeedsAReasonAndTheRightToDeploy() {
        cluster.write(views.deployed());

        first.put(path + "/lock", "").expect(400);
        as("read").put(path + "/lock?message=mine", "").expect(403);
        as("read").delete(path + "/lock").expect(403);
    }

    @Test
    void aPromotionCarriesBuildsAloneAndNeedsTheRightToDeployOnBothSides() {
        Workload web = Views.web();
        web.setArtifact(new Artifact(
                Source.newBuilder().setLocation("http://hub.example/shop.jar").build(), null, 0, null, null));
        cluster.write(views.deployed(), staging.deployed(), staging.version(1, web));

        as("deploy").post(path + "/promotions", promotion).expect(403);
        first.post(path + "/promotions", promotion.replace("}", ", \"version\": 9}"))
                .expect(422);
        first.post(path + "/promotions", promotion).expect(202);

        Request request = awaitRequest(1);
        assertThat(request.getPromotedFrom()).isEqualTo(new VersionRef(staging.environment(), 1L));
        assertThat(request.toString()).contains("shop.jar").doesNotContain("hunter2");
    }

    @Test
    void aNameThatAnotherEnvironmentHasIsAFaultThatNamesOnlyWhatTheCallerMaySee() {
        String host = name + ".example";
        cluster.write(staging.environment(view -> view.setClaims(List.of(host))));
        String plan = PLAN + "    ports: {http: {hosts: [" + host + "]}}\n";

        assertThat(first.post(path + "/deployments?dryRun=true", plan)
                        .expect(422)
                        .at("/errors/0/message"))
                .endsWith("belongs to the environment " + staging.environment());
        assertThat(as("deploy").post(path + "/deployments", plan).expect(422).at("/errors/0/message"))
                .endsWith("belongs to another environment");
    }

    @ParameterizedTest
    @CsvSource({"published:, stable, 41001, 422", "'', published, 41002, 422", "published:, published, 41003, 202"})
    void aStablePortIsTheRivalOfAPublishedOne(String theirs, String ours, int port, int status) {
        cluster.write(staging.environment(view -> view.setClaims(List.of(theirs + port))));

        assertThat(first.post(path + "/deployments", PLAN + "    ports: {http: {" + ours + ": " + port + "}}\n")
                        .status())
                .isEqualTo(status);
    }

    @Test
    void aVariableKeepsItsCommasAndItsEqualsSigns() {
        first.post(path + "/deployments?var=A%3D1,2%3D3", PLAN + "    env: {A: '${var:A}'}\n")
                .expect(202);

        assertThat(awaitRequest(1).getPlan().getWorkloads().get(0).getEnv()).isEqualTo(Map.of("A", "1,2=3"));
    }
}
