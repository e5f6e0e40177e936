package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.Role;
import dev.slipway.schemas.status.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WavesTest extends ReleaseCase {

    @BeforeEach
    void runOnTenNodes() {
        world = new World(1, "a", "b", "c", "d", "e", "f", "g", "h");
        world.join("lab-1", Map.of("site", "lab"));
        world.join("lab-2", Map.of("site", "lab"));
        world.deploy(kiosk(1));
    }

    @Test
    void oneSiteGoesFirstThenAShareThenTheRest() {
        String id = world.submit(kiosk(2).setUpdate(update(
                null, new Wave(Map.of("site", "lab"), null, true, 0L), new Wave(Map.of(), 50, false, 60_000L))));

        awaiting(Awaiting.APPROVAL, id);
        assertThat(updated()).containsExactly("lab-1", "lab-2");
        world.approve(id);
        awaiting(Awaiting.BAKE, id);
        world.runFor(Duration.ofSeconds(59));
        assertThat(updated()).hasSize(5);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(builds("kiosk")).hasSize(10).containsOnly(2);
    }

    @Test
    void aWaveThatNoNodeTakesPartInIsNoPass() {
        DeploymentStatus failed =
                world.deploy(kiosk(2).setUpdate(update(null, new Wave(Map.of("site", "moon"), null, false, 1000L))));

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.NO_CAPACITY);
        assertThat(builds("kiosk")).containsOnly(1);
    }

    @Test
    void norIsALaterWaveWhoseNodesAreAllAway() {
        List.of("lab-1", "lab-2").forEach(node -> world.declare(node, NodeState.LOST, false));

        DeploymentStatus failed = world.deploy(kiosk(2).setUpdate(update(
                null, new Wave(Map.of(), 10, false, 1000L), new Wave(Map.of("site", "lab"), null, false, 1000L))));

        assertThat(failed.getError().getMessage()).contains("site=lab");
    }

    @Test
    void aWaveWhoseNodesHaveAllLeftDuringItsBakeAwaitsApprovalOrTheirReturn() {
        String id =
                world.submit(kiosk(2).setUpdate(update(null, new Wave(Map.of("site", "lab"), null, false, 60_000L))));
        awaiting(Awaiting.BAKE, id);

        List.of("lab-1", "lab-2").forEach(node -> world.declare(node, NodeState.LOST, false));
        awaiting(Awaiting.APPROVAL, id);
        assertThat(updated()).containsExactly("lab-1", "lab-2");
        world.declare("lab-1", NodeState.ONLINE, false);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void nodesThatFailWithinTheBudgetKeepTheOldBuild() {
        world.nodes.get("c").failingStarts = 99;

        DeploymentStatus ended = world.deploy(kiosk(2).setUpdate(budget(1)));

        assertThat(ended.getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(builds("kiosk")).containsExactly(1, 2, 2, 2, 2, 2, 2, 2, 2, 2);
        assertThat(updated()).doesNotContain("c");
    }

    @Test
    void oneMoreThanTheBudgetPutsEverythingBack() {
        world.nodes.get("c").failingStarts = 99;
        world.nodes.get("f").failingStarts = 99;

        DeploymentStatus failed = world.deploy(kiosk(2).setUpdate(budget(1)));

        assertThat(failed.getError().getMessage()).contains("2 failed nodes", "allows 1");
        assertThat(builds("kiosk")).hasSize(10).containsOnly(1);
    }

    @Test
    void aPreparedDeploymentStartsNothingUntilItIsApprovedAndThenSwitchesAllTogether() {
        List<Work> old = world.processes("kiosk");
        Update settling = update(null);
        settling.setSettleMillis(10_000);
        String id = world.send(request(RequestKind.DEPLOY)
                .setPlan(plan(kiosk(2).setUpdate(settling)))
                .setPrepare(true));

        assertThat(awaiting(Awaiting.APPROVAL, id).getInstances())
                .filteredOn(row -> row.getRole() == Role.NEW)
                .extracting(InstanceStatus::getStage)
                .hasSize(10)
                .containsOnly(Stage.WAITING);
        assertThat(world.processes("kiosk")).isEqualTo(old);
        world.approve(id);
        world.runFor(Duration.ZERO);

        assertThat(updated()).hasSize(10);
    }

    private static Workload.Builder kiosk(int build) {
        return service("kiosk", build).setEveryNode(true);
    }

    private static Update budget(int nodes) {
        Update update = update(null);
        update.setMaxFailedNodes(nodes);
        return update;
    }

    private List<String> updated() {
        return world.processes("kiosk").stream()
                .filter(work -> Workloads.digest(2).equals(work.sha256))
                .map(work -> work.key.node())
                .toList();
    }
}
