package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.view.Following;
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

    private Views.Keyed following(String environment, Long sequence) {
        return new Views(environment)
                .environment(view -> view.setFollows(List.of(new Following(name, sequence, List.of(), null))));
    }

    private static String build(int sequence) {
        return "{\"url\": \"http://127.0.0.1/%d.zip\", \"sha256\": \"%s\", \"sequence\": %1$d}"
                .formatted(sequence, "ab".repeat(32));
    }
}
