package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.Hold;
import dev.slipway.schemas.view.Following;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnnouncingTest extends GatewayCase {

    private final String artifact = "/v1/artifacts/" + name;
    private final String sibling = name + "-eu";

    @Test
    void onlyFollowersThatHaveNotHadTheBuildAreRedeployed() {
        cluster.write(following(name, 11L), following(sibling, 12L), new Views(name + "-us").deployed());

        var announced = first.post(artifact, build(12)).expect(202);
        assertThat(announced.each("deployments", "environment")).containsExactly(name);
        assertThat(second.get("/v1/deployments/" + announced.at("/deployments/0/id"))
                        .at("/kind"))
                .isEqualTo("ARTIFACT");
        assertThat(awaitRequest(1).getAnnouncement().getSource().getLocation()).endsWith("/12.zip");
        assertThat(second.post(artifact, build(12)).expect(202).at("/deployments"))
                .isEqualTo("[]");

        cluster.write(views.deployed());
        assertThat(first.post(artifact, build(13)).each("deployments", "environment"))
                .containsExactly(sibling);
    }

    @Test
    void aPlanThatTheOrchestratorHasNotReachedAlreadyFollows() {
        first.post(
                        path + "/deployments",
                        PLAN + "    artifact: {url: 'http://127.0.0.1/0.zip', follow: " + name + "}\n")
                .expect(202);

        assertThat(second.post(artifact, build(1)).expect(202).each("deployments", "environment"))
                .containsExactly(name);
        assertThat(second.post(artifact + "-other", build(1)).at("/deployments"))
                .isEqualTo("[]");
    }

    @Test
    void anAnnouncementReachesOnlyTheTokensEnvironments() {
        cluster.write(following(name, null), following(sibling, null));

        assertThat(as("announce").post(artifact, build(1)).expect(202).each("deployments", "environment"))
                .containsExactly(name);
        assertThat(cluster.requests(sibling)).isEmpty();
    }

    @Test
    void aRetryFinishesAFanOutThatWasCutShort() {
        Views.Keyed full = following(name, null);
        full.view().getEnvironment().setQueued(3);
        cluster.write(full, following(sibling, null));
        assertThat(second.key(name).post(artifact, build(1)).expect(429).text()).contains(name);
        String told = cluster.requests(sibling).get(0).getId();

        first.key(name).post(artifact, build(2)).expect(422);
        assertThat(cluster.requests(name)).isEmpty();
        var retried = first.key(name).post(artifact, build(1)).expect(202);
        assertThat(retried.each("deployments", "id"))
                .containsExactly(awaitRequest(1).getId(), told);
        assertThat(cluster.requests(sibling)).hasSize(1);
    }

    @Test
    void aRetryIsSentAnewIfTheOrchestratorFoundTheQueueFull() {
        cluster.write(following(name, null));
        String rejected = first.key(name).post(artifact, build(1)).expect(202).at("/deployments/0/id");
        cluster.write(views.rejected(awaitRequest(1), true));

        first.key(name).post(artifact, build(2)).expect(422);
        String again = second.key(name).post(artifact, build(1)).expect(202).at("/deployments/0/id");

        assertThat(first.key(name).post(artifact, build(1)).each("deployments", "id"))
                .containsExactly(again);
        assertThat(cluster.requests(name)).extracting(Request::getId).containsExactly(rejected, again);
    }

    @Test
    void aFollowerThatHasHadTheBuildNamesItsDeployment() {
        cluster.write(had(12, id, List.of()), views.deployment(id, DeploymentState.FAILED, 3));

        for (int sequence : List.of(12, 11)) {
            var again = as("announce").post(artifact, build(sequence)).expect(202);

            assertThat(again.at("/deployments")).isEqualTo("[]");
            assertThat(again.json().at("/skipped/0").toString())
                    .isEqualTo(
                            ("{'environment':'%s','sequence':12,'deploymentId':'%s','inForce':false,'rolledBack':false,'held':false}")
                                    .formatted(name, id)
                                    .replace('\'', '"'));
            assertThat(again.json().path("suggestion").isNull()).isTrue();
        }
        assertThat(cluster.requests(name)).isEmpty();
    }

    @Test
    void aHoldIsReportedUntilANewerBuildIsOnItsWay() {
        cluster.write(had(12, id, List.of(new Hold(name, Instant.EPOCH, "back", null))));
        assertThat(first.post(artifact, build(12)).at("/skipped/0/held")).isEqualTo("true");

        String newer = first.post(artifact, build(13)).at("/deployments/0/id");

        var again = second.post(artifact, build(13));
        assertThat(again.each("skipped", "deploymentId")).containsExactly(newer);
        assertThat(again.at("/skipped/0/held")).isEqualTo("false");
    }

    @Test
    void ofAPrunedDeploymentItIsStillKnownWhetherItsBuildIsInForce() {
        cluster.write(had(12, id, List.of()), version(2, DeploymentKind.ARTIFACT, "ab"));

        var again = first.post(artifact, build(12));

        assertThat(again.json().at("/skipped/0/deploymentId").isNull()).isTrue();
        assertThat(again.at("/skipped/0/inForce")).isEqualTo("true");
    }

    @Test
    void aBuildThatWasRolledBackSaysSoAfterTheHoldIsLifted() {
        cluster.write(
                had(12, id, List.of()),
                views.deployment(
                        id,
                        DeploymentState.SUCCEEDED,
                        3,
                        view -> view.getStatus().setVersion(1L)),
                version(1, DeploymentKind.ARTIFACT, "ab"),
                version(2, DeploymentKind.DEPLOY, "cd"));
        assertThat(first.post(artifact, build(12)).at("/skipped/0/rolledBack")).isEqualTo("false");

        cluster.write(version(2, DeploymentKind.ROLLBACK, "cd"));
        assertThat(first.post(artifact, build(12)).at("/skipped/0/rolledBack")).isEqualTo("true");

        cluster.write(version(2, DeploymentKind.ROLLBACK, "ab"));
        assertThat(first.post(artifact, build(12)).at("/skipped/0/rolledBack")).isEqualTo("false");
    }

    @Test
    void aMisspeltNameIsAnsweredWithTheNearestThatTheCallerMaySee() {
        cluster.write(following(sibling, null));
        String misspelt = artifact + "x";

        assertThat(first.post(misspelt, build(1)).expect(202).at("/suggestion")).isEqualTo(name);
        assertThat(as("announce")
                        .post(misspelt, build(1))
                        .expect(202)
                        .json()
                        .path("suggestion")
                        .isNull())
                .isTrue();
    }

    @Test
    void resumingAnswersWithTheDeploymentsThatTheOrchestratorMade() {
        first.post(path + "/resume", "").expect(404);
        cluster.write(had(12, null, List.of(new Hold(name, Instant.EPOCH, "back", "held"))));
        as("announce").post(path + "/resume", "").expect(403);

        var resuming = first.key(name).begin("POST", path + "/resume", "");
        Request request = awaitRequest(1);
        cluster.write(
                views.deployment(id, DeploymentState.QUEUED, 1),
                views.verdict(request, verdict -> verdict.setDeploymentIds(List.of(id))));

        assertThat(request.getKind()).isEqualTo(RequestKind.RESUME);
        assertThat(resuming.join().expect(200).each("deployments", "id")).containsExactly(id);
        assertThat(second.key(name).post(path + "/resume", "").each("deployments", "id"))
                .containsExactly(id);
        assertThat(second.get("/v1/deployments?environment=" + name).each("items", "id"))
                .containsExactly(id);
        assertThat(cluster.requests(name)).hasSize(1);
    }

    private Views.Keyed had(long sequence, String deploymentId, List<Hold> holds) {
        return views.environment(view -> {
            view.setFollows(List.of(new Following(name, sequence, List.of(), deploymentId)));
            view.getStatus().setVersion(2L);
            view.getStatus().setHolds(holds);
        });
    }

    private Views.Keyed version(long number, DeploymentKind kind, String digestByte) {
        Source source = Source.newBuilder()
                .setKind(SourceKind.URL)
                .setLocation("http://127.0.0.1/app.zip")
                .setSha256(digestByte.repeat(32))
                .build();
        Workload web = Views.web();
        web.setArtifact(Artifact.newBuilder().setSource(source).setFollow(name).build());
        Views.Keyed version = views.version(number, web);
        version.view().getVersion().setKind(kind);
        return version;
    }

    private Views.Keyed following(String environment, Long sequence) {
        return new Views(environment)
                .environment(view -> view.setFollows(List.of(new Following(name, sequence, List.of(), null))));
    }

    private static String build(int sequence) {
        return "{\"url\": \"http://127.0.0.1/%d.zip\", \"sha256\": \"%s\", \"sequence\": %1$d}"
                .formatted(sequence, "ab".repeat(32));
    }
}
