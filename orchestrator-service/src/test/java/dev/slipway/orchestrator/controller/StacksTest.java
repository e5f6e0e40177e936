package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.artifact;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.latest;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode;
import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.Request;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.status.VolumeStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StacksTest {

    private static final String STACK = "net/0/" + Volumes.STACK;

    private final World world = new World(1, "a");
    private final SimulatedNode node = world.nodes.get("a");

    @Test
    void aStackOutlivesUpdatesAndRollbacksAndItsWorkloadUntilItIsPurged() {
        world.deploy(stack(1), database("db", 1));
        world.watcher = () -> assertThat(node.volumes).contains(STACK);
        world.deploy(stack(2), database("db", 1));
        node.failingStarts = 1;
        assertThat(world.deploy(stack(3), database("db", 1)).getRollback()).isEqualTo(RollbackOutcome.RESTORED);
        world.deploy(service("web", 1));
        node.failingStarts = 1;
        world.deploy(service("web", 2));
        node.failingStarts = 1;
        world.deploy(stack(4));
        assertThat(world.carryOut(request(RequestKind.DELETE)).getKeptVolumes())
                .extracting(VolumeStatus::getName)
                .containsExactly("data", Volumes.STACK);
        world.watcher = () -> {};

        world.carryOut(purge());

        assertThat(node.volumes).isEmpty();
    }

    @Test
    void aStackThatIsCompleteOutlivesTheFailureOfTheDeploymentThatMadeIt() {
        DeploymentStatus failed = world.deploy(
                stack(1), service("web", 1).setCommand(Workloads.CRASH).setDependsOn(List.of("net")));

        assertThat(failed.getKeptVolumes()).extracting(VolumeStatus::getName).containsExactly(Volumes.STACK);
        assertThat(node.volumes).containsExactly(STACK);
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

        DeploymentStatus failed = world.carryOut(purge());

        assertThat(failed.getState()).isEqualTo(DeploymentState.FAILED);
        assertThat(failed.getPurgedVolumes()).isEmpty();
        assertThat(failed.getError().getWorkload()).isEqualTo("net");
        assertThat(world.starts).hasSize(1);
        assertThat(world.observed.view.getStatus().getStatus()).isEqualTo(EnvironmentState.DELETE_FAILURE);
        node.cannotDeleteStacks = false;
        assertThat(world.carryOut(purge()).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(node.volumes).isEmpty();
    }

    @Test
    void stacksGoBeforeWhatTheyDependOnEvenWhenNoPlanSaysSoAnyMore() {
        world.deploy(
                stack(1).setName("zone"),
                stack(1).setName("web").setDependsOn(List.of("app")),
                stack(1).setName("app").setDependsOn(List.of("zone")));
        world.carryOut(request(RequestKind.DELETE));
        List<String> left = new ArrayList<>();
        world.watcher = () -> left.add(node.volumes.toString().replace("/0/_stack", ""));

        world.carryOut(purge());

        assertThat(left.stream().distinct()).containsExactly("[app, web, zone]", "[app, zone]", "[zone]", "[]");
    }

    @Test
    void aMissingStackOutlivesAPurgeAndSoDoesWhatItDependsOn() {
        world.deploy(
                stack(1).setName("zone"),
                stack(1).setDependsOn(List.of("zone")),
                stack(1).setName("web").setDependsOn(List.of("net")));
        node.unmount(STACK);
        world.runFor(Duration.ZERO);

        DeploymentStatus deleted = world.carryOut(purge());

        assertThat(deleted.getPurgedVolumes())
                .extracting(VolumeStatus::getWorkload)
                .containsExactly("web");
        assertThat(deleted.getKeptVolumes())
                .extracting(VolumeStatus::getWorkload)
                .containsExactly("net", "zone");

        world.ask(request(RequestKind.ABANDON_VOLUME)
                .setWorkloadName("net")
                .setReplica(0)
                .setVolumeName(Volumes.STACK));

        assertThat(world.carryOut(purge()).getPurgedVolumes())
                .extracting(VolumeStatus::getWorkload)
                .containsExactly("zone");
    }

    @Test
    void aRollbackKeepsAStackThatMayHaveComeUpOnALostNode() {
        String id = world.submit(stack(1));
        world.runUntil(() -> !node.volumes.isEmpty());
        world.declare("a", NodeState.LOST, false);
        world.cancel(id);

        assertThat(world.end(id).getUnconfirmedNodes()).containsExactly("a");
        world.declare("a", NodeState.ONLINE, false);
        world.runUntil(() -> node.processes().isEmpty());
        assertThat(node.volumes).containsExactly(STACK);
        assertThat(world.deployment(id).getKeptVolumes()).hasSize(1);
    }

    @Test
    void aRollbackThatLeavesAStackBehindSaysSo() {
        node.failingStarts = 1;
        node.cannotDeleteStacks = true;

        assertThat(world.deploy(stack(1)).getRollback()).isEqualTo(RollbackOutcome.INCOMPLETE);

        node.cannotDeleteStacks = false;
        world.carryOut(purge());
        assertThat(node.volumes).isEmpty();
    }

    @Test
    void aNewTemplateAtTheSameAddressIsAChange() {
        Workload.Builder unpinned = stack(1).setArtifact(artifact(latest(), null));
        world.deploy(unpinned);
        world.latestBuild = 2;

        assertThat(world.deploy(unpinned).getVersion()).isEqualTo(2);
    }

    private static Request.Builder purge() {
        return request(RequestKind.DELETE).setPurge(true);
    }

    private static Workload.Builder stack(int build) {
        return service("net", build).setType(WorkloadType.HEAT).setPorts(Map.of());
    }
}
