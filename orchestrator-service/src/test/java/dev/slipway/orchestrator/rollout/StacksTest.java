package dev.slipway.orchestrator.rollout;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.latest;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.RollbackOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StacksTest {

    private static final String STACK = "net/0/" + Volumes.STACK;

    private final World world = new World(1, "a");
    private final SimulatedNode node = world.nodes.get("a");

    @Test
    void aStackOutlivesUpdatesAndRollbacksAndGoesWithItsWorkload() {
        world.deploy(stack(1), database("db", 1));
        world.watcher = () -> assertThat(node.volumes).contains(STACK);
        world.deploy(stack(2), database("db", 1));
        node.failingStarts = 1;
        assertThat(world.deploy(stack(3), database("db", 1)).getRollback()).isEqualTo(RollbackOutcome.RESTORED);
        world.watcher = () -> {};

        world.deploy(service("web", 1));

        assertThat(node.volumes).containsExactly("db/0/data");
    }

    @Test
    void aFirstCreationThatFailsHasDeletedItsStackByTheTimeItEnds() {
        node.failingStarts = 1;

        DeploymentStatus failed = world.deploy(stack(1));

        assertThat(world.starts).hasSize(1);
        assertThat(failed.getState()).isEqualTo(DeploymentState.FAILED);
        assertThat(node.volumes).isEmpty();
    }

    @Test
    void aStackThatWillNotGoFailsTheDeletionAndIsTriedAgainByTheNext() {
        world.deploy(stack(1));
        node.cannotDeleteStacks = true;

        DeploymentStatus failed = world.carryOut(request(RequestKind.DELETE));

        assertThat(failed.getState()).isEqualTo(DeploymentState.FAILED);
        assertThat(failed.getError().getWorkload()).isEqualTo("net");
        assertThat(world.starts).hasSize(1);
        assertThat(world.observed.view.getStatus().getStatus()).isEqualTo(EnvironmentState.DELETE_FAILURE);
        node.cannotDeleteStacks = false;
        assertThat(world.carryOut(request(RequestKind.DELETE)).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(node.volumes).isEmpty();
    }

    @Test
    void stacksGoBeforeWhatTheyDependOn() {
        world.deploy(
                stack(1).setName("zone"),
                stack(1).setName("web").setDependsOn(List.of("app")),
                stack(1).setName("app").setDependsOn(List.of("zone")));
        List<String> left = new ArrayList<>();
        world.watcher = () -> left.add(node.volumes.toString().replace("/0/_stack", ""));

        world.carryOut(request(RequestKind.DELETE));

        assertThat(left.stream().distinct()).containsExactly("[app, web, zone]", "[app, zone]", "[zone]", "[]");
    }

    @Test
    void aRollbackDoesNotWaitForALostNodeToDeleteItsStack() {
        String id = world.submit(stack(1));
        world.runUntil(() -> !node.volumes.isEmpty());
        world.declare("a", NodeState.LOST, false);
        world.cancel(id);

        assertThat(world.end(id).getUnconfirmedNodes()).containsExactly("a");
        world.declare("a", NodeState.ONLINE, false);
        world.runUntil(node.volumes::isEmpty);
    }

    @Test
    void aRollbackThatLeavesAStackBehindSaysSo() {
        node.failingStarts = 1;
        node.cannotDeleteStacks = true;

        assertThat(world.deploy(stack(1)).getRollback()).isEqualTo(RollbackOutcome.INCOMPLETE);

        node.cannotDeleteStacks = false;
        world.deploy(service("web", 1));
        assertThat(node.volumes).isEmpty();
    }

    @Test
    void aNewTemplateAtTheSameAddressIsAChange() {
        Workload.Builder unpinned = stack(1).setArtifact(artifact(latest(), null));
        world.deploy(unpinned);
        world.latestBuild = 2;

        assertThat(world.deploy(unpinned).getVersion()).isEqualTo(2);
    }

    private static Workload.Builder stack(int build) {
        return service("net", build).setType(WorkloadType.HEAT).setPorts(Map.of());
    }
}
