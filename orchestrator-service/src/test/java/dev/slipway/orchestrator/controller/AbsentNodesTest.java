package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.DIES;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeBehind;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.view.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AbsentNodesTest {

    private static final Map<String, String> EDGE = Map.of("site", "edge");

    private final World world = new World(1);

    @Test
    void whatIsLostIsReplacedAtTheVersionInForceWhileAnotherWorkloadDownloads() {
        world.join("a", EDGE);
        world.deploy(
                onTheEdge(service("db", 1)),
                onTheEdge(service("web", 1)).setDependsOn(List.of("db")),
                onTheEdge(service("removed", 1)),
                onTheEdge(service("same", 1)).setDependsOn(List.of("db")));
        world.join("b", EDGE);
        world.join("far", Map.of()).slowDigest = digest(3);
        String id = world.submit(
                onTheEdge(service("db", 2)),
                onTheEdge(service("web", 2)).setDependsOn(List.of("db")),
                onTheEdge(service("same", 1)).setDependsOn(List.of("db")),
                service("big", 3).setNode("far"));
        world.runFor(Duration.ofMinutes(1));

        world.declare("a", NodeState.LOST, true);
        world.runFor(Duration.ofMinutes(1));

        assertThat(world.nodes.get("b").processes())
                .extracting(work -> work.key.workload(), work -> work.sha256)
                .containsExactlyInAnyOrder(
                        tuple("db", digest(1)),
                        tuple("web", digest(1)),
                        tuple("removed", digest(1)),
                        tuple("same", digest(1)));
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
        world.nodes.get("far").slowDigest = null;
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.nodes.get("b").processes())
                .extracting(work -> work.key.workload(), work -> work.sha256)
                .containsExactlyInAnyOrder(tuple("db", digest(2)), tuple("web", digest(2)), tuple("same", digest(1)));
    }

    @Test
    void aDependentFollowsADependencyThatIsRepairedDuringADeployment() {
        world.join("a", EDGE);
        world.join("far", Map.of("site", "far")).slowDigest = digest(3);
        var web = service("web", 1).setNodeLabels(Map.of("site", "far")).setDependsOn(List.of("db"));
        world.deploy(onTheEdge(service("db", 1)), web);
        world.join("b", EDGE);
        world.submit(onTheEdge(service("db", 2)), web, service("big", 3).setNode("far"));

        world.declare("a", NodeState.LOST, true);
        world.runFor(Duration.ofMinutes(1));

        assertThat(world.processes("web"))
                .singleElement()
                .matches(work ->
                        work.generation.getUpstreams().get("db").get("http").startsWith("b:"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"crash", "dies"})
    void aNodeThatReturnsToABrokenVersionGetsBackTheOneThatWorks(String broken) {
        world.join("edge", EDGE);
        world.deploy(everywhere(onPort(80, service("web", 1))), everywhere(service("removed", 1)));
        world.declare("edge", NodeState.LOST, false);

        DeploymentStatus ended = world.deploy(everywhere(onPort(80, service("web", 2)))
                .setCommand(List.of(broken))
                .setUpdate(new Update(null, 2000L, 10_000L, 30_000L, null, List.of(), 0, 0)));
        assertThat(ended.getPendingNodes()).containsExactly("edge");
        assertThat(environment().getBehind()).containsExactly(new NodeBehind("edge", null));

        world.declare("edge", NodeState.ONLINE, false);
        world.runFor(Duration.ofHours(1));
        assertThat(world.starts)
                .extracting(work -> work.key.workload(), work -> work.sha256)
                .endsWith(tuple("web", digest(2)), tuple("web", digest(1)))
                .hasSize(4);
        assertThat(environment().getInstances())
                .filteredOn(InstanceStatus::getServing)
                .extracting(InstanceStatus::getWorkload, InstanceStatus::getVersion)
                .containsExactly(tuple("removed", 1L), tuple("web", 1L));
        assertThat(environment().getBehind())
                .extracting(NodeBehind::getNode, node -> node.getError().getCode())
                .containsExactly(tuple("edge", ErrorCode.EXITED));
        assertThat(environment().getHealth()).isEqualTo(Health.DEGRADED);

        world.deploy(everywhere(onPort(80, service("web", 3))));
        assertThat(environment().getBehind()).isEmpty();
        assertThat(environment().getInstances())
                .extracting(InstanceStatus::getVersion)
                .containsExactly(3L);
    }

    @Test
    void undoingALaterDeploymentEndsAndLeavesANodeThatIsBehindWhatWorks() {
        world.join("edge", EDGE);
        List<String> db = List.of("db");
        world.deploy(
                everywhere(service("db", 1)),
                everywhere(service("agent", 1)).setDependsOn(db),
                everywhere(service("web", 1)).setDependsOn(db));
        List<Work> working = world.nodes.get("edge").processes();
        world.declare("edge", NodeState.LOST, false);
        var broken = everywhere(service("web", 2))
                .setDependsOn(db)
                .setCommand(DIES)
                .setUpdate(new Update(null, 2000L, 10_000L, 30_000L, null, List.of(), 0, 0));
        world.deploy(everywhere(service("db", 2)), broken);
        world.declare("edge", NodeState.ONLINE, false);
        world.runFor(Duration.ofMinutes(5));

        assertThat(world.deploy(everywhere(service("db", 2)), broken).getState())
                .isEqualTo(DeploymentState.FAILED);

        world.runFor(Duration.ofMinutes(5));
        assertThat(world.nodes.get("edge").processes()).containsAll(working).hasSize(4);
    }

    @Test
    void aNodeThatMissedARestartMakesUpForIt() {
        world.join("edge", EDGE);
        world.deploy(everywhere(service("web", 1)));
        world.declare("edge", NodeState.LOST, false);

        assertThat(world.carryOut(request(RequestKind.RESTART).setWorkloadName("web"))
                        .getPendingNodes())
                .containsExactly("edge");

        world.declare("edge", NodeState.ONLINE, false);
        world.runFor(Duration.ofMinutes(1));
        assertThat(world.processes("web")).containsExactly(world.starts.get(1));
        assertThat(environment().getBehind()).isEmpty();
    }

    @Test
    void aRestartThatIsMadeUpForAndFailsIsTriedAgain() {
        world.join("edge", EDGE);
        world.deploy(everywhere(onPort(80, service("web", 1))));
        world.declare("edge", NodeState.LOST, false);
        world.carryOut(request(RequestKind.RESTART).setWorkloadName("web"));
        world.nodes.get("edge").failingStarts = 1;

        world.declare("edge", NodeState.ONLINE, false);
        world.runFor(Duration.ofMinutes(3));

        assertThat(world.processes("web")).singleElement().isNotSameAs(world.starts.get(0));
        assertThat(environment().getHealth()).isEqualTo(Health.HEALTHY);
        assertThat(environment().getBehind()).isEmpty();
    }

    @Test
    void aVersionThatIsLeftOnALostNodeStartsNowhereElseBeforeItsApproval() {
        world.join("away", EDGE);
        world.deploy(onTheEdge(service("web", 1)));
        world.declare("away", NodeState.LOST, false);
        world.join("edge", EDGE);
        world.deploy(everywhere(service("web", 2)));
        world.declare("away", NodeState.LOST, true);

        String id = world.send(request(RequestKind.DEPLOY)
                .setPlan(Workloads.plan(onTheEdge(service("web", 1))))
                .setPrepare(true));
        world.runFor(Duration.ofMinutes(1));
        assertThat(world.nodes.get("edge").processes())
                .extracting(work -> work.sha256)
                .containsExactly(digest(2));

        world.approve(id);
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.nodes.get("edge").processes())
                .extracting(work -> work.sha256)
                .containsExactly(digest(1));
    }

    @Test
    void aNodeThatReturnsToASoundVersionCatchesUp() {
        world.join("edge", EDGE);
        world.deploy(everywhere(service("old", 1)));
        world.declare("edge", NodeState.LOST, true);
        world.deploy(everywhere(service("renamed", 2)));
        world.watcher =
                () -> assertThat(world.nodes.get("edge").processes()).anyMatch(work -> work.stage == Stage.RUNNING);

        world.declare("edge", NodeState.ONLINE, false);
        world.runFor(Duration.ofMinutes(1));

        assertThat(environment().getBehind()).isEmpty();
        assertThat(environment().getInstances())
                .extracting(InstanceStatus::getWorkload)
                .containsExactly("renamed");
    }

    @Test
    void aDryRunForeseesThatVolumesDoNotMoveAndWarnsOfALostNode() {
        world.join("a", EDGE);
        world.join("b", EDGE);
        world.deploy(database("db", 1).setNode("a"));
        world.declare("b", NodeState.LOST, false);

        assertThat(dryRun(database("db", 1).setNode("b")).getRefusal().getMessage())
                .contains("on node a", "slipway volume move")
                .doesNotContain("purge");
        assertThat(dryRun(
                                everywhere(service("agent", 1)),
                                service("web", 1).setNode("b"),
                                service("huge", 1).setResources(new Resources(64_000L, 0L)))
                        .getPreview()
                        .getWarnings())
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("b is lost", "agent", "does not wait"),
                        warning -> assertThat(warning).contains("b is lost", "web", "fails"),
                        warning -> assertThat(warning).contains("huge", "no room"));
    }

    @Test
    void aFirstStartThatFailedTiesNoEmptyVolumeToItsNode() {
        world.join("a", EDGE).foreignPort = 5432;
        world.join("b", EDGE);

        assertThat(world.deploy(onPort(5432, database("db", 1)).setNode("a"))
                        .getError()
                        .getCode())
                .isEqualTo(ErrorCode.PORT_IN_USE);

        assertThat(environment().getVolumes()).isEmpty();
        assertThat(world.deploy(onPort(5432, database("db", 1)).setNode("b")).getState())
                .isEqualTo(DeploymentState.SUCCEEDED);
    }

    private Verdict dryRun(Workload.Builder... workloads) {
        return world.ask(request(RequestKind.DEPLOY).setDryRun(true).setPlan(plan(workloads)));
    }

    private EnvironmentStatus environment() {
        return world.observed.environment();
    }

    private static Workload.Builder onTheEdge(Workload.Builder workload) {
        return workload.setNodeLabels(EDGE);
    }

    private static Workload.Builder everywhere(Workload.Builder workload) {
        return onTheEdge(workload).setEveryNode(true);
    }
}
