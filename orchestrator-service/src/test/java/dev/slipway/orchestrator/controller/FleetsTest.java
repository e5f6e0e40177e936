package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.orchestrator.store.Output;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.schemas.wire.AvroBytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class FleetsTest {

    private static final Duration A_WHILE = Duration.ofMinutes(2);

    private final World world = new World(1, "a", "b", "c");

    @Test
    void replicasAreSpreadAndStayWhereTheyAreInAnUpdate() {
        world.deploy(service("web", 1).setReplicas(6));
        List<String> before = nodesOfInstances();
        world.deploy(service("web", 2).setReplicas(6));

        assertThat(before)
                .containsExactlyInAnyOrder("a", "a", "b", "b", "c", "c")
                .isEqualTo(nodesOfInstances());
    }

    @Test
    void onlyTheFirstNodeReadsTheHubAndPeersOfOneRegionFindEachOther() {
        world.join("eu-1", Map.of("region", "eu"));
        world.join("eu-2", Map.of("region", "eu"));

        world.submit(service("web", 1).setEveryNode(true));

        assertThat(world.observed.wanted())
                .extracting(Generation::getPeers)
                .containsExactly(
                        List.of(),
                        List.of("http://a"),
                        List.of("http://a"),
                        List.of("http://a"),
                        List.of("http://eu-1", "http://b", "http://a"));
    }

    @Test
    void aNodeThatRefusesIsPassedOver() {
        world.nodes.get("a").full = true;
        world.nodes.get("c").full = true;

        DeploymentStatus deployed = world.deploy(service("web", 1).setReplicas(2));

        assertThat(deployed.getInstances()).extracting(InstanceStatus::getNode).containsExactly("b", "b");
    }

    @Test
    void anInstanceThatFitsNowhereWaitsVisiblyAndThenFails() {
        world.nodes.values().forEach(node -> node.full = true);
        String id = world.submit(service("web", 1).setResources(new Resources(1500L, 0L)));

        world.runFor(Duration.ofSeconds(1));
        assertThat(world.deployment(id).getInstances())
                .extracting(InstanceStatus::getMessage)
                .containsExactly("waiting for a node: each of 3 nodes has no room for 1.5 cpu");

        assertThat(world.end(id).getError().getCode()).isEqualTo(ErrorCode.NO_CAPACITY);
    }

    @Test
    void aNodeThatIsBackInTimeHasTheSameProcesses() {
        String node = deployOne();
        world.declare(node, NodeState.LOST, false);
        world.runFor(A_WHILE);
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.UNKNOWN);

        world.declare(node, NodeState.ONLINE, false);
        world.runFor(A_WHILE);

        assertThat(world.starts).hasSize(1);
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void instancesLeaveANodeThatHasTimedOutAndItStopsThemWhenItReturns() {
        String node = deployOne();
        world.declare(node, NodeState.LOST, true);
        world.runFor(A_WHILE);
        assertThat(nodesOfInstances()).hasSize(1).doesNotContain(node);

        world.declare(node, NodeState.ONLINE, false);
        world.runFor(A_WHILE);

        assertThat(world.processes("web")).containsExactly(world.starts.get(1));
        assertThat(world.observed.environment().getVersion()).isEqualTo(1);
    }

    @Test
    void aLongDownloadDoesNotKeepAnotherWorkloadOnADeadNode() {
        String node = deployOne();
        String other = node.equals("a") ? "b" : "a";
        world.nodes.get(other).slowDigest = digest(2);
        world.submit(service("web", 1), service("big", 2).setNode(other));

        world.declare(node, NodeState.LOST, true);
        world.runFor(A_WHILE);

        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aDrainMovesWhatCanMove() {
        world.deploy(
                service("web", 1).setReplicas(3),
                database("db", 1).setReplicas(3),
                service("agent", 1).setEveryNode(true));

        world.declare("a", NodeState.DRAINING, false);
        world.runFor(A_WHILE);

        assertThat(world.nodes.get("a").processes())
                .extracting(work -> work.key.workload())
                .containsExactlyInAnyOrder("db", "agent");
        assertThat(world.processes("web")).hasSize(3);
    }

    @Test
    void everyNodeDoesNotWaitForALostOneAndBringsLatecomersUpToDate() {
        world.deploy(service("agent", 1).setEveryNode(true));
        world.declare("b", NodeState.LOST, false);
        assertThat(world.deploy(service("agent", 2).setEveryNode(true)).getState())
                .isEqualTo(DeploymentState.SUCCEEDED);

        world.declare("b", NodeState.ONLINE, false);
        world.join("d", Map.of());
        world.runFor(A_WHILE);

        assertThat(world.processes("agent")).hasSize(4).allMatch(work -> work.sha256.equals(digest(2)));
    }

    @Test
    void aDeploymentThatNeedsALostNodeFailsAndListsIt() {
        String id = world.submit(service("web", 1).setNode("a"));
        world.declare("a", NodeState.LOST, false);
        world.runFor(Duration.ofMinutes(4));
        assertThat(world.deployment(id).getState()).isEqualTo(DeploymentState.RUNNING);

        world.declare("a", NodeState.LOST, true);

        assertThat(world.end(id).getError().getCode()).isEqualTo(ErrorCode.NODE_LOST);
        assertThat(world.deployment(id).getUnconfirmedNodes()).containsExactly("a");
    }

    @Test
    void aLiveNodeThatNeverAnswersStallsTheDeploymentButAnAbsentOrchestratorDoesNot() {
        world.nodes.get("a").away = true;
        String id = world.submit(service("web", 1).setNode("a"));
        world.restartOrchestrator(Duration.ofHours(1));
        world.runFor(Duration.ofSeconds(30));
        assertThat(world.deployment(id).getError()).isNull();

        assertThat(world.end(id).getError().getCode()).isEqualTo(ErrorCode.STALLED);
    }

    @Test
    void aNodeThatNoGatewayCouldHearIsNotAskedAndThatTimeStallsNothing() {
        world.nodes.get("a").away = true;
        String id = world.submit(service("web", 1).setNode("a"));
        world.runFor(Duration.ofSeconds(35));
        world.amend("a", facts -> facts.setUnheard(true));
        List<Output> sent = new ArrayList<>();
        world.meter = decision -> decision.outputs().stream()
                .filter(output -> output.topic() != Topics.FLEET_CHANGES)
                .forEach(sent::add);

        world.runFor(Duration.ofHours(1));
        assertThat(sent).isEmpty();

        world.amend("a", facts -> facts.setUnheard(false));
        world.runFor(Duration.ofSeconds(100));
        assertThat(world.deployment(id).getError()).isNull();
        assertThat(world.end(id).getError().getCode()).isEqualTo(ErrorCode.STALLED);
    }

    @Test
    void placementPrefersANodeThatCanBeHeard() {
        world.amend("a", facts -> facts.setUnheard(true));
        world.amend("c", facts -> facts.setUnheard(true));

        world.deploy(service("web", 1).setReplicas(2));

        assertThat(nodesOfInstances()).containsExactly("b", "b");
    }

    @Test
    void aDeletionWaitsForALostNodeUnlessItIsAbandoned() {
        world.deploy(service("web", 1).setReplicas(3));
        world.declare("a", NodeState.LOST, true);

        assertThat(world.carryOut(request(RequestKind.DELETE)).getRollback()).isNotEqualTo(RollbackOutcome.INCOMPLETE);
        assertThat(world.observed.environment().getStatus()).isEqualTo(EnvironmentState.DELETE_FAILURE);

        assertThat(world.carryOut(request(RequestKind.DELETE).setAbandon(true)).getUnconfirmedNodes())
                .containsExactly("a");
        assertThat(world.observed.environment().getStatus()).isEqualTo(EnvironmentState.DELETED);
    }

    @Test
    void volumesHoldAnInstanceOnItsNodeUntilTheNodeIsAbandoned() {
        String home = world.deploy(database("db", 1)).getInstances().get(0).getNode();
        assertThat(world.deploy(database("db", 1).setNode(home.equals("a") ? "b" : "a"))
                        .getError()
                        .getCode())
                .isEqualTo(ErrorCode.CONFLICT);
        world.declare(home, NodeState.LOST, true);
        world.runFor(A_WHILE);
        assertThat(world.starts).hasSize(1);

        world.forget(home, true);
        world.runFor(A_WHILE);

        assertThat(world.processes("db")).hasSize(1);
        assertThat(world.observed.assignments.keySet())
                .noneMatch(key -> key.node().equals(home));
    }

    @Test
    void aProcessThatCannotBeKilledEndsTheDeploymentsThatWaitForIt() {
        world.deploy(service("web", 1).setNode("a"), database("db", 1).setNode("a"));
        world.nodes.get("a").cannotStop = true;

        assertThat(world.deploy(
                                service("web", 2).setNode("a"),
                                database("db", 1).setNode("a"))
                        .getUnconfirmedNodes())
                .containsExactly("a");
        DeploymentStatus blocked =
                world.deploy(service("web", 2).setNode("a"), database("db", 2).setNode("a"));
        assertThat(blocked.getError().getMessage()).contains("has not managed to remove it");
        assertThat(blocked.getRollback()).isEqualTo(RollbackOutcome.INCOMPLETE);
    }

    @Test
    void aTakenPortIsTriedOnOtherNodesAndNamedWhenThereAreNone() {
        world.nodes.get("a").foreignPort = 80;
        world.nodes.get("c").foreignPort = 80;
        assertThat(world.deploy(onPort(80, service("web", 1))).getInstances())
                .extracting(InstanceStatus::getNode)
                .containsExactly("b");

        world.nodes.values().forEach(node -> node.foreignPort = 81);
        assertThat(world.deploy(onPort(81, service("api", 1))).getError().getCode())
                .isEqualTo(ErrorCode.PORT_IN_USE);
    }

    @Test
    void aMoveThatFailsOnOneNodeIsTriedOnAnother() {
        world.declare(deployOne(), NodeState.DRAINING, false);
        world.runUntil(() -> world.observed.wanted().size() == 2);
        String second = nodesOfInstances().get(0);
        world.nodes.get(second).failingStarts = 100;

        world.runFor(A_WHILE);

        assertThat(nodesOfInstances())
                .hasSize(1)
                .doesNotContain(second, world.starts.get(0).key.node());
    }

    @Test
    void aJobThatIsTiedToADrainingNodeStillRunsThere() {
        world.deploy(job("migrate", 1).setNode("a"));
        world.declare("a", NodeState.DRAINING, false);

        assertThat(world.deploy(job("migrate", 2).setNode("a")).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void aReplicaThatMustMoveInAnUpdateKeepsAwayFromOneThatStays() {
        for (int replica = 0; replica < 2; replica++) {
            world.deploy(service("web", replica).setReplicas(2));
            String lost = nodesOfInstances().get(replica);
            world.declare(lost, NodeState.LOST, false);

            assertThat(world.deploy(service("web", 9).setReplicas(2)).getInstances())
                    .extracting(InstanceStatus::getNode)
                    .doesNotHaveDuplicates();
            world.declare(lost, NodeState.ONLINE, false);
        }
    }

    @Test
    void aLargeDefinitionTimesManyReplicasIsRejected() {
        var heavy =
                service("web", 1).setFiles(Map.of("big", "x".repeat(500_000))).setReplicas(2000);

        assertThat(world.deploy(heavy).getError().getMessage()).contains("Move large files into the artifact");
    }

    @Test
    void tenTimesTheInstancesWriteAboutTenTimesTheBytes() {
        assertThat(bytesToDeploy(500)).isLessThan(12 * bytesToDeploy(50));
    }

    @Test
    void aLargeDefinitionForManyReplicasIsRefusedWithBothSizes() {
        DeploymentStatus refused =
                world.deploy(service("web", 1).setReplicas(51).setEnv(Map.of("LARGE", "x".repeat(1_000_000))));

        assertThat(refused.getError().getMessage()).contains("would be 49 MiB, and the limit is 48 MiB");
    }

    @Test
    void aNodeThatRepeatsItselfCostsNoPass() {
        String node = deployOne();
        world.runFor(Duration.ofMinutes(1));
        List<String> written = new ArrayList<>();
        world.meter = decision -> decision.writes().forEach(write -> written.add(write.key()));

        world.nodes.get(node).restate();
        world.runFor(Duration.ofMinutes(1));

        assertThat(written).singleElement().asString().startsWith("instance/");
    }

    private static long bytesToDeploy(int replicas) {
        var world = new World(1, "a", "b", "c");
        var bytes = new AtomicLong();
        world.meter = decision -> {
            decision.outputs().stream()
                    .filter(output -> output.value() != null)
                    .forEach(output -> bytes.addAndGet(AvroBytes.encode(output.value()).length));
            decision.writes().stream()
                    .filter(write -> write.value() != null)
                    .forEach(write -> bytes.addAndGet(world.state.encode(write.value()).length));
        };
        world.deploy(service("web", 1).setReplicas(replicas));
        return bytes.get();
    }

    private String deployOne() {
        return world.deploy(service("web", 1)).getInstances().get(0).getNode();
    }

    private List<String> nodesOfInstances() {
        return world.observed.environment().getInstances().stream()
                .map(InstanceStatus::getNode)
                .toList();
    }
}
