package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.Hold;
import dev.slipway.schemas.view.Preview;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RollbacksTest {

    private final World world = new World(1, "a");

    @Test
    void anOldJobIsNotRunAgainByTheRollbackNorByWhatFollows() {
        deployWithMigration(1);
        deployWithMigration(2);

        Preview preview =
                world.ask(request(RequestKind.PREVIEW_ROLLBACK).setVersion(1L)).getPreview();
        DeploymentStatus rollback = world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L));
        world.carryOut(request(RequestKind.RESTART).setWorkloadName("web"));
        deployWithMigration(1);

        assertThat(migrations()).containsExactly(digest(1), digest(2));
        assertThat(List.of(
                        preview.getSkippedJobs(),
                        preview.getJobsNotUndone(),
                        rollback.getSkippedJobs(),
                        rollback.getJobsNotUndone()))
                .containsOnly(List.of("migrate"));
        assertThat(running()).isEqualTo(digest(1));
    }

    @Test
    void itIsRunWhenThatIsAskedForOrNothingIsLeftOfItsWork() {
        deployWithMigration(1);
        deployWithMigration(2);

        world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L).setRunJobs(true));
        world.carryOut(request(RequestKind.DELETE).setPurge(true));
        world.carryOut(request(RequestKind.ROLLBACK).setVersion(2L));

        assertThat(migrations()).containsExactly(digest(1), digest(2), digest(1), digest(2));
    }

    @Test
    void aBuildThatWasRolledBackIsHeldUntilSomeoneResumes() {
        rollBackBuildTwo();

        DeploymentStatus held = world.end(announce(2));
        assertThat(held.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(held.getError().getMessage()).contains("held", "slipway resume shop");
        assertThat(world.observed.environment().getHolds())
                .extracting(Hold::getHeldId)
                .containsExactly(held.getId());
        assertThat(running()).isEqualTo(digest(1));

        world.ask(request(RequestKind.RESUME)).getDeploymentIds().forEach(world::end);
        assertThat(running()).isEqualTo(digest(2));
        assertThat(world.observed.environment().getHolds()).isEmpty();
    }

    @Test
    void aNewerBuildThanAnySeenLiftsTheHold() {
        rollBackBuildTwo();

        world.end(announce(3));

        assertThat(running()).isEqualTo(digest(3));
        assertThat(world.observed.environment().getHolds()).isEmpty();
    }

    @Test
    void aWorkloadThatIsRemovedAndAddedAgainKeepsTheBuildThatItFollowed() {
        world.deploy(follower());
        world.end(announce(2));
        world.deploy(service("other", 1));

        Preview preview = world.ask(request(RequestKind.DEPLOY).setDryRun(true).setPlan(plan(follower())))
                .getPreview();
        world.deploy(follower());

        assertThat(running()).isEqualTo(digest(2));
        assertThat(preview.getChanges().get(0).getNotes())
                .singleElement()
                .asString()
                .contains("last announced");
    }

    @Test
    void aFixCancelsTheBuildThatHasYetToComeUpAndGetsToFinishItsOwnDownload() {
        world.deploy(follower());
        world.nodes.get("a").slowDigest = digest(2);
        String broken = announce(2);
        world.runFor(Duration.ofSeconds(5));

        world.nodes.get("a").away = true;
        world.nodes.get("a").slowDigest = digest(3);
        String fix = announce(3);
        world.nodes.get("a").away = false;
        assertThat(world.end(broken).getState()).isEqualTo(DeploymentState.CANCELLED);
        String next = announce(4);
        world.runFor(Duration.ofSeconds(5));

        assertThat(world.deployment(fix).getState()).isEqualTo(DeploymentState.RUNNING);
        world.nodes.get("a").slowDigest = null;
        assertThat(world.end(next).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    private void rollBackBuildTwo() {
        world.deploy(follower());
        world.end(announce(2));
        world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L));
    }

    private static Workload.Builder follower() {
        return service("web", 1).setArtifact(artifact(build(1), "app"));
    }

    private String announce(int build) {
        return world.send(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(build), null, null, null)));
    }

    private void deployWithMigration(int build) {
        world.deploy(job("migrate", build), service("web", build).setDependsOn(List.of("migrate")));
    }

    private List<String> migrations() {
        return world.starts.stream()
                .filter(work -> work.key.workload().equals("migrate"))
                .map(work -> work.sha256)
                .toList();
    }

    private String running() {
        return world.processes("web").get(0).sha256;
    }
}
