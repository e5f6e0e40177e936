package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.commit;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Build;
import dev.slipway.schemas.plan.Git;
import dev.slipway.schemas.plan.Interest;
import dev.slipway.schemas.plan.Source;
import dev.slipway.schemas.plan.SourceKind;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PushesTest {

    private final World world = new World(1, "a");

    @Test
    void aPushHasOnlyTheFollowersOfItsRefLookedUpAnew() {
        world.deploy(follower("web", "main"), follower("docs", "stable"));
        world.latestBuild = 2;

        assertThat(world.end(push("refs/heads/main")).getVersion()).isEqualTo(2);

        assertThat(world.processes("web").get(0).sha256).isEqualTo(digest(2));
        assertThat(world.observed.view.getInterests())
                .containsExactly(
                        new Interest("app", SourceKind.GIT, "main", commit(2), ""),
                        new Interest("app", SourceKind.GIT, "stable", commit(1), ""));
    }

    @Test
    void aQueuedPushGivesWayOnlyToOneOfTheSameRef() {
        world.submit(follower("web", "main"), follower("docs", "stable"));
        String older = push("refs/heads/main");
        String other = push("refs/heads/stable");
        world.end(push("refs/heads/main"));

        assertThat(world.deployment(older).getState()).isEqualTo(DeploymentState.SUPERSEDED);
        assertThat(world.deployment(other).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void aLaterPlanKeepsThePushedCommitUntilItIsRefreshed() {
        world.deploy(follower("web", "main"));
        world.latestBuild = 2;
        world.end(push("refs/heads/main"));
        world.latestBuild = 3;

        assertThat(world.deploy(follower("web", "main")).getVersion()).isEqualTo(2);
        world.carryOut(request(RequestKind.DEPLOY)
                .setPlan(plan(follower("web", "main")))
                .setRefresh(true));
        assertThat(world.processes("web").get(0).sha256).isEqualTo(digest(3));
    }

    @Test
    void twoBuildsOfOneRepositoryDoNotShareADigest() {
        Workload.Builder api = follower("api", "main");
        api.getArtifact().getSource().getGit().setOutput("api");
        world.watcher = () -> world.latestBuild++;

        world.deploy(follower("web", "main"), api);

        assertThat(world.processes("web").get(0).sha256)
                .isNotEqualTo(world.processes("api").get(0).sha256);
    }

    @Test
    void aWorkloadThatNamesACommitDoesNotPinAnotherToIt() {
        Workload.Builder stable = follower("stable", "main");
        stable.getArtifact().getSource().setRevision(commit(1));
        world.watcher = () -> world.latestBuild++;

        world.deploy(stable, follower("canary", "main"));

        assertThat(world.processes("canary").get(0).sha256)
                .isNotEqualTo(world.processes("stable").get(0).sha256);
    }

    @Test
    void anAnnouncementCannotBringAVmACommandToRunOnTheNode() {
        world.deploy(follower("web", "main").setType(WorkloadType.VM));
        Source announced = git("git://hub/shop", "main");
        announced.getGit().setBuild(List.of("sh"));

        DeploymentStatus refused = world.carryOut(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", announced, null, null, null)));

        assertThat(refused.getError().getMessage()).contains("which command builds it");
    }

    @Test
    void anAnnouncedCommitGetsThePlansBuildSecretsOnlyFromThePlansRepository() {
        Workload.Builder web = follower("web", "main");
        web.getArtifact()
                .getSource()
                .setBuild(Build.newBuilder().setImage("node:22").build());
        world.deploy(web);
        world.latestBuild++;

        List<DeploymentState> ends = Stream.of("git://elsewhere/shop", "git://hub/shop")
                .map(url -> world.carryOut(request(RequestKind.ANNOUNCE)
                                .setAnnouncement(new Announcement("app", git(url, "next"), null, null, null)))
                        .getState())
                .toList();

        assertThat(ends).containsExactly(DeploymentState.REJECTED, DeploymentState.SUCCEEDED);
        assertThat(world.processes("web")
                        .get(0)
                        .definition()
                        .getArtifact()
                        .getSource()
                        .getBuild()
                        .getImage())
                .isEqualTo("node:22");
    }

    @Test
    void whatHappenedBeforeTheLastAnnouncedBuildChangesNothing() {
        world.deploy(service("web", 1).setArtifact(artifact(build(1), "app")));
        world.carryOut(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(3), null, 3_000L, null)));

        DeploymentStatus late = world.carryOut(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(2), null, 2_000L, null)));

        assertThat(late.getState()).isEqualTo(DeploymentState.SUPERSEDED);
        assertThat(world.processes("web").get(0).sha256).isEqualTo(digest(3));
    }

    @Test
    void hooksAreToldTheSourceThatTheAuthorWroteWhileAndAfterAnotherIsAnnounced() {
        Source written = Source.newBuilder(build(1))
                .setLocation("http://me:pw@hub/stable/app?key=1")
                .build();
        world.deploy(service("web", 1).setArtifact(artifact(written, "app")));
        Set<String> told = new HashSet<>();
        world.watcher = () -> world.observed.view.getInterests().forEach(interest -> told.add(interest.getWritten()));

        world.carryOut(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(2), null, null, null)));
        world.watcher.run();

        assertThat(world.processes("web").get(0).sha256).isEqualTo(digest(2));
        assertThat(told).containsExactly("http://hub/stable/app");
    }

    private String push(String ref) {
        return world.send(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", git("", ref), null, null, null)));
    }

    private static Workload.Builder follower(String name, String ref) {
        return service(name, 1).setArtifact(artifact(git("git://hub/shop", ref), "app"));
    }

    private static Source git(String location, String ref) {
        return Source.newBuilder()
                .setKind(SourceKind.GIT)
                .setLocation(location)
                .setGit(new Git(ref, List.of(), null))
                .build();
    }
}
