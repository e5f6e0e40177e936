package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Artifact;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.view.Following;
import dev.slipway.schemas.view.LastBuild;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AnnouncementsTest {

    private final World world = new World(1, "a");

    @Test
    void onlyTheArtifactIsPatchedIntoThePlanThatIsCurrentWhenItsTurnComes() {
        world.deploy(follower(1));
        world.submit(follower(1).setEnv(Map.of("MODE", "live")));

        world.end(announce(12));

        assertThat(running().sha256).isEqualTo(digest(12));
        assertThat(running().definition().getEnv()).containsEntry("MODE", "live");
    }

    @Test
    void aQueuedRedeployIsSupersededAndALateNoticeChangesNothing() {
        world.submit(follower(1));
        assertThat(world.observed.view.getFollows()).containsExactly(new Following("app", null, List.of(), null));
        String older = announce(11);
        String newer = announce(12);

        assertThat(world.deployment(older).getState()).isEqualTo(DeploymentState.SUPERSEDED);
        assertThat(world.end(newer).getVersion()).isEqualTo(2);
        assertThat(world.end(announce(12)).getState()).isEqualTo(DeploymentState.SUPERSEDED);
        assertThat(world.observed.view.getFollows()).containsExactly(new Following("app", 12L, List.of(), "r2"));
    }

    @Test
    void buildNumbersAreComparedOnlyWithinOneJob() {
        world.deploy(follower(1));
        world.end(announce(500));
        world.end(announce("release-1", 215));

        assertThat(world.end(announce("release-2", 3)).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.end(announce("release-2", 2)).getState()).isEqualTo(DeploymentState.SUPERSEDED);
        assertThat(world.end(announce("release-1", 214)).getState()).isEqualTo(DeploymentState.SUPERSEDED);

        assertThat(running().sha256).isEqualTo(digest(3));
        assertThat(world.observed.view.getFollows())
                .containsExactly(new Following(
                        "app",
                        500L,
                        List.of(new LastBuild("release-2", 3L, "r3"), new LastBuild("release-1", 215L, "r2")),
                        "r1"));
    }

    @Test
    void onlyTheLastEightJobsAreRemembered() {
        world.deploy(follower(1));

        IntStream.rangeClosed(1, 9).forEach(job -> world.end(announce("release-" + job, job)));

        assertThat(world.observed.view.getFollows().get(0).getLastBuilds())
                .extracting(LastBuild::getSequence)
                .containsExactly(9L, 8L, 7L, 6L, 5L, 4L, 3L, 2L);
    }

    @Test
    void aBuildThatFindsTheQueueFullCanBeAnnouncedAgain() {
        world.submit(follower(1));
        String last = queuePlans(World.LIMITS.queuedDeployments());

        String refused = world.send(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(13), 13L, 2_000L, null)));
        world.end(last);

        assertThat(world.deployment(refused).getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(world.observed.turnedAway).containsExactly(refused);
        world.carryOut(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(12), null, 1_000L, null)));
        assertThat(running().sha256).isEqualTo(digest(12));
        world.end(announce(13));
        assertThat(running().sha256).isEqualTo(digest(13));
    }

    @Test
    void aBuildTakesThePlaceOfAnOlderOneInAFullQueue() {
        world.submit(follower(1));
        String older = announce(11);
        queuePlans(World.LIMITS.queuedDeployments() - 1);

        world.end(announce(12));

        assertThat(world.deployment(older).getState()).isEqualTo(DeploymentState.SUPERSEDED);
        assertThat(running().sha256).isEqualTo(digest(12));
    }

    @Test
    void aLaterPlanKeepsTheAnnouncedBuildUnlessItChangesTheSource() {
        world.deploy(follower(1));
        world.end(announce(12));
        world.end(announce(13));

        world.deploy(follower(1).setEnv(Map.of("MODE", "live")));
        assertThat(running().sha256).isEqualTo(digest(13));

        world.deploy(follower(2));
        assertThat(running().sha256).isEqualTo(digest(2));
        world.deploy(follower(1));
        assertThat(running().sha256).isEqualTo(digest(1));
    }

    @Test
    void aSessionInBetweenDoesNotLoseTheAnnouncedBuild() {
        world.deploy(follower(1));
        world.end(announce(12));
        String session = world.send(request(RequestKind.OPEN_SESSION));
        world.send(request(RequestKind.PUT_WORKLOAD)
                .setSessionId(session)
                .setWorkload(service("api", 1).build()));
        world.carryOut(request(RequestKind.DEPLOY_SESSION).setSessionId(session));

        world.deploy(follower(1));

        assertThat(running().sha256).isEqualTo(digest(12));
    }

    @Test
    void aNewBuildMendsAnEnvironmentWhoseFirstDeploymentFailed() {
        world.nodes.get("a").failingStarts = 1;
        assertThat(world.deploy(follower(1)).getState()).isEqualTo(DeploymentState.FAILED);

        assertThat(world.end(announce(2)).getVersion()).isEqualTo(1);
    }

    @Test
    void aPlansCredentialsNeverGoToAHostThatOnlyAnAnnouncementNames() {
        world.deploy(service("web", 1).setArtifact(new Artifact(build(1), "hub-login", 0, "app", null)));
        Source elsewhere = Source.newBuilder(build(2))
                .setLocation("http://hub@elsewhere/2/app")
                .build();
        Source mirrored = Source.newBuilder(build(2))
                .setMirrors(List.of("http://hub:81/2/app"))
                .build();

        for (Source source : List.of(elsewhere, mirrored)) {
            var refused = world.carryOut(
                    request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", source, null, null, null)));
            assertThat(refused.getState()).isEqualTo(DeploymentState.REJECTED);
        }
        assertThat(world.end(announce(2)).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    private static Workload.Builder follower(int build) {
        return service("web", build).setArtifact(artifact(build(build), "app"));
    }

    /** Returns the ID of the last. */
    private String queuePlans(int count) {
        for (int i = 1; i < count; i++) {
            world.submit(follower(1));
        }
        return world.submit(follower(1));
    }

    private String announce(int build) {
        return announce(null, build);
    }

    private String announce(String job, int build) {
        return world.send(request(RequestKind.ANNOUNCE)
                .setAnnouncement(new Announcement("app", build(build), (long) build, null, job)));
    }

    private Work running() {
        assertThat(world.processes("web")).hasSize(1);
        return world.processes("web").get(0);
    }
}
