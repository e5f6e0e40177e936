package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.DIES;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.Stage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WatchingTest {

    private static final Update SETTLING = new Update(1, 2000L, 10_000L, 30_000L, null, List.of(), 0, 0);

    private final World world = new World(1, "a");

    @Test
    void aBuildThatDiesAfterItsFirstCheckReplacesNothing() {
        world.deploy(service("web", 1).setReplicas(3));
        List<Work> old = world.processes("web");

        DeploymentStatus failed = world.deploy(
                service("web", 2).setReplicas(3).setUpdate(SETTLING).setCommand(DIES));

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.EXITED);
        assertThat(failed.getError().getMessage()).contains("exited with 7");
        assertThat(failed.getRollback()).isEqualTo(RollbackOutcome.NOT_NEEDED);
        assertThat(world.processes("web")).isEqualTo(old);
    }

    @Test
    void bothServeWhileTheNewOneSettlesAndAFirstDeploymentDoesNotWait() {
        DeploymentStatus first = world.deploy(service("web", 1).setUpdate(SETTLING));
        String id = world.submit(service("web", 2).setUpdate(SETTLING));

        world.runFor(Duration.ofMillis(9999));
        assertThat(instances()).hasSize(2).allMatch(InstanceStatus::getServing);
        assertThat(instances()).extracting(InstanceStatus::getVersion).containsExactly(null, 1L);
        assertThat(instances().get(0).getMessage()).isEqualTo("must stay healthy for 10s");
        world.runFor(Duration.ofMillis(1));
        assertThat(instances()).extracting(InstanceStatus::getServing).containsExactly(true, false);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(first.getFinishedAt()).isEqualTo(first.getStartedAt());
    }

    @Test
    void aWorkerOfTheFirstReleaseIsAskedInstead() {
        world.nodes.get("a").oldWorker = true;
        world.deploy(service("web", 1));

        DeploymentStatus update = world.deploy(service("web", 2).setUpdate(SETTLING));

        assertThat(Duration.between(update.getStartedAt(), update.getFinishedAt()))
                .isEqualTo(Duration.ofSeconds(12));
    }

    @Test
    void silenceIsNotTakenForHealth() {
        world.deploy(service("web", 1));
        world.submit(service("web", 2).setUpdate(SETTLING));
        world.runFor(Duration.ofSeconds(1));

        world.nodes.get("a").away = true;
        world.runFor(Duration.ofSeconds(40));

        assertThat(instances()).hasSize(2).allMatch(InstanceStatus::getServing);
    }

    @Test
    void anEarlierBatchThatTurnsUnhealthyBringsTheOldVersionBack() {
        world.deploy(service("web", 1).setReplicas(2));
        String id = world.submit(service("web", 2).setReplicas(2).setUpdate(SETTLING));
        world.runFor(Duration.ofSeconds(15));

        world.nodes.get("a").sicken(world.starts.get(2));

        DeploymentStatus failed = world.end(id);
        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.UNHEALTHY);
        assertThat(failed.getRollback()).isEqualTo(RollbackOutcome.RESTORED);
        assertThat(world.processes("web")).extracting(work -> work.sha256).containsExactly(digest(1), digest(1));
    }

    @Test
    void aCrashLoopIsNotHealthy() {
        world.deploy(service("web", 1).setCommand(DIES));
        world.runFor(Duration.ofMinutes(1));

        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(instances().get(0).getStage()).isEqualTo(Stage.RUNNING);
        assertThat(instances().get(0).getLastExit().getCode()).isEqualTo(7);
    }

    @Test
    void aJobShowsHowItsLastRunWent() {
        world.deploy(job("backup", 1));
        world.nodes.get("a").failingStarts = 1;

        world.carryOut(request(RequestKind.RESTART).setWorkloadName("backup"));
        world.deploy(job("backup", 1), service("web", 1));
        assertThat(instances()).extracting(InstanceStatus::getStage).containsExactly(Stage.FAILED, Stage.RUNNING);

        world.carryOut(request(RequestKind.RESTART).setWorkloadName("backup"));
        assertThat(instances()).extracting(InstanceStatus::getStage).containsExactly(Stage.COMPLETED, Stage.RUNNING);
    }

    private List<InstanceStatus> instances() {
        return world.observed.environment().getInstances();
    }
}
