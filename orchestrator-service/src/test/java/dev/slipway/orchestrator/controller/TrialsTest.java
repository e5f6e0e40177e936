package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A node that no longer offers a type, because a trial at its worker's start has failed. */
class TrialsTest {

    private static final Duration A_WHILE = Duration.ofHours(1);

    private final World world = new World(1, "a", "b");

    @ParameterizedTest
    @EnumSource(names = {"PROCESS", "VM", "HEAT"})
    void itKeepsWhatItRuns(WorkloadType type) {
        world.deploy(
                service("agent", 1).setType(type).setPorts(Map.of()).setEveryNode(true),
                service("web", 1).setReplicas(2));

        world.reportTrials("b", false);
        world.runFor(A_WHILE);

        assertThat(world.processes("agent")).hasSize(2);
        assertThat(world.processes("web")).hasSize(2);
        assertThat(world.starts).hasSize(4);
    }

    @Test
    void aJobThatHasRunThereDoesNotRunAgainWhenTheTypeIsBack() {
        world.deploy(job("set-up", 1).setEveryNode(true));

        world.reportTrials("b", false);
        world.runFor(A_WHILE);
        world.reportTrials("b", true);
        world.runFor(A_WHILE);

        assertThat(world.starts).hasSize(2);
    }

    @Test
    void anUpdateWaitsForItAndFailsWithoutStoppingAnythingIfItDoesNotRecover() {
        world.deploy(service("agent", 1).setEveryNode(true));
        world.reportTrials("b", false);

        DeploymentStatus failed = world.deploy(service("agent", 2).setEveryNode(true));

        assertThat(failed.getError().getMessage()).contains("node b cannot run this type");
        assertThat(world.starts).hasSize(2);
        String retry = world.submit(service("agent", 2).setEveryNode(true));
        world.reportTrials("b", true);
        assertThat(world.end(retry).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.processes("agent")).hasSize(2).allMatch(work -> work.sha256.equals(digest(2)));
    }

    @Test
    void itGetsNothingNewAndAPlanThatChangesTheTypeStopsTheOldOne() {
        world.deploy(service("agent", 1).setEveryNode(true));
        world.reportTrials("b", false);

        world.deploy(
                service("agent", 1).setType(WorkloadType.VM).setEveryNode(true),
                service("new", 1).setEveryNode(true));

        assertThat(world.nodes.get("a").processes()).hasSize(2);
        assertThat(world.nodes.get("b").processes()).isEmpty();
    }
}
