package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.build;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.Announcement;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.VersionRef;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LocksAndPromotionsTest extends ReleaseCase {

    @Test
    void aLockRefusesADeploymentWithWhoAndWhyAndHoldsAnAnnouncement() {
        world.deploy(web(1).setArtifact(artifact(build(1), "app")));
        lock("ada");

        DeploymentStatus refused = world.deploy(web(3));
        String announced = world.send(
                request(RequestKind.ANNOUNCE).setAnnouncement(new Announcement("app", build(2), null, null, null)));
        world.runFor(Duration.ofDays(1));

        assertThat(refused.getError().getMessage()).contains("ada", "stocktaking");
        assertThat(world.deployment(announced).getAwaiting()).isEqualTo(Awaiting.UNLOCK);
        assertThat(builds("web")).containsExactly(1);
        world.send(request(RequestKind.UNLOCK));
        assertThat(world.end(announced).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(builds("web")).containsExactly(2);
    }

    @Test
    void underALockACanaryIsCancelledButNotApproved() {
        world.deploy(web(1));
        String id = world.submit(web(2).setUpdate(update(new Canary(1, List.of(), true, 0L))));
        awaiting(Awaiting.APPROVAL, id);
        lock("ada");

        assertThat(world.approve(id).getRefusal().getMessage()).contains("ada");
        world.cancel(id);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.CANCELLED);
    }

    @Test
    void repairGoesOnUnderALock() {
        world.deploy(web(1));
        lock("ada");
        world.join("b", Map.of());

        world.declare("a", NodeState.LOST, true);
        world.runFor(Duration.ofMinutes(1));

        assertThat(world.nodes.get("b").processes()).hasSize(1);
    }

    @Test
    void anothersLockIsNotTakenOver() {
        world.deploy(web(1));
        lock("ada");

        lock("ci");

        assertThat(world.observed.environment().getLock().getBy()).isEqualTo("ada");
    }

    @Test
    void aPromotionBringsTheBuildAndLeavesTheSettings() {
        world.deploy(web(2));
        world.deploy(web(1).setReplicas(3).setEnv(Map.of("MODE", "live")));

        DeploymentStatus promoted = world.carryOut(promotion(service("web", 1).setArtifact(artifact(build(2), null))));

        assertThat(promoted.getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(builds("web")).containsExactly(2, 2, 2);
        assertThat(world.processes("web").get(0).definition().getEnv()).isEqualTo(Map.of("MODE", "live"));
        assertThat(world.observed.versions.get(3L).getPromotedFrom()).isEqualTo(new VersionRef("staging", 7L));
    }

    @Test
    void itsDryRunSaysWhatItLeavesOut() {
        world.deploy(web(1), service("mailer", 1));

        var preview = world.ask(promotion(web(2), service("debugger", 2)).setDryRun(true))
                .getPreview();

        assertThat(preview.getWarnings())
                .anyMatch(warning -> warning.startsWith("debugger of staging is not promoted"))
                .anyMatch(warning -> warning.startsWith("mailer keeps its build"));
        assertThat(builds("web")).containsExactly(1);
    }

    private static Request.Builder promotion(Workload.Builder... builds) {
        return request(RequestKind.PROMOTE)
                .setPromotedFrom(new VersionRef("staging", 7L))
                .setPlan(plan(builds));
    }

    private void lock(String actor) {
        world.send(request(RequestKind.LOCK).setActor(actor).setMessage("stocktaking"));
    }
}
