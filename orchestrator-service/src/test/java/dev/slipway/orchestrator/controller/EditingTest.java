package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.PlanText;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class EditingTest {

    private final World world = new World(1, "a", "b");

    @Test
    void aRollbackIsRejectedIfADeploymentAheadOfItMakesAVersion() {
        world.deploy(service("web", 1));
        world.deploy(service("web", 2));
        world.submit(service("web", 2), service("api", 1));

        DeploymentStatus rollback =
                world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L).setBaseVersion(2L));

        assertThat(rollback.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(world.processes("api")).hasSize(1);
    }

    @Test
    void aNewCommentIsKeptWithoutANewVersionAndOutlastsAPlanWithoutText() {
        deploy("# first", service("web", 1));

        assertThat(deploy("# second", service("web", 1)).getVersion()).isEqualTo(1);
        assertThat(textOf(1)).isEqualTo("# second");

        world.deploy(service("web", 2));
        assertThat(textOf(2)).isEqualTo("# second");
    }

    @Test
    void aRollbackBringsItsVersionsTextBack() {
        deploy("# first", service("web", 1));
        deploy("# second", service("web", 2));

        world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L));

        assertThat(textOf(3)).isEqualTo("# first");
    }

    @Test
    void aRowSaysWhetherItIsAJobs() {
        assertThat(world.deploy(job("migrate", 1), service("web", 1)).getInstances())
                .extracting(InstanceStatus::getWorkload, InstanceStatus::getJob)
                .containsExactly(tuple("migrate", true), tuple("web", false));
    }

    private DeploymentStatus deploy(String text, Workload.Builder workload) {
        Plan plan = plan(workload);
        plan.setText(new PlanText(text, List.of(), List.of()));
        return world.carryOut(request(RequestKind.DEPLOY).setPlan(plan));
    }

    private String textOf(long version) {
        return world.observed.versions.get(version).getPlan().getText().getContent();
    }
}
