package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.NodeLocations.behindNat;
import static dev.slipway.orchestrator.simulation.NodeLocations.linked;
import static dev.slipway.orchestrator.simulation.NodeLocations.loopback;
import static dev.slipway.orchestrator.simulation.NodeLocations.reachable;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.InstanceStatus;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.RollbackOutcome;
import dev.slipway.schemas.view.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AddressesTest {

    private static final Duration A_WHILE = Duration.ofMinutes(2);

    private final World world = new World(1);

    @BeforeEach
    void joinTwoMachinesThatCannotReachEachOther() {
        join("local", loopback("home"));
        join("edge", behindNat("10.0.0.1", "shop"));
    }

    @Test
    void aPlanThatCannotWorkIsRefusedAndRejectedBeforeAnythingIsAssigned() {
        Workload.Builder db = service("db", 1).setNode("local");
        Workload.Builder web = on("db", service("web", 1)).setNode("edge");

        Refusal refusal = dryRun(db, web);
        DeploymentStatus deployment = world.deployment(world.submit(db, web));

        assertThat(refusal.getWorkloads()).containsExactly("web");
        assertThat(refusal.getMessage())
                .contains("node edge", "node local", "127.0.0.1", "slipway.node.advertise-host");
        assertThat(deployment.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(deployment.getError().getCode()).isEqualTo(ErrorCode.CONFLICT);
        assertThat(deployment.getError().getMessage()).isEqualTo(refusal.getMessage());
        assertThat(world.observed.assignments).isEmpty();
    }

    @Test
    void soIsOneWhoseReplicasMustSpreadBeyondTheReachOfTheirDependency() {
        Workload.Builder web = on("db", onPort(80, service("web", 1)));

        assertThat(dryRun(service("db", 1), web.setReplicas(2))).isNotNull();
        assertThat(dryRun(service("db", 1), web.setEveryNode(true))).isNotNull();
        assertThat(dryRun(service("db", 1).setReplicas(2), web)).isNull();
        assertThat(dryRun(job("db", 1), web)).as("a job has no address").isNull();
    }

    @Test
    void aPlanThatPinsNothingEndsUpOnOneMachine() {
        join("depot", behindNat("10.0.0.1", "depot"));

        deploy(
                service("db", 1),
                service("cache", 1),
                on("db", service("api", 1)),
                service("web", 1).setDependsOn(List.of("api", "cache")).setReplicas(2));

        assertThat(world.starts)
                .extracting(work -> work.key.node())
                .hasSize(5)
                .containsOnly(nodesOf("db").get(0));
    }

    @Test
    void dependenciesFollowAPinnedDependentAlsoThroughOthers() {
        for (String node : List.of("local", "edge")) {
            deploy(
                    service("db-" + node, 1),
                    on("db-" + node, service("api-" + node, 1)),
                    on("api-" + node, service("web", 1)).setNode(node));

            assertThat(nodesOf("db-" + node)).containsExactly(node);
        }
    }

    @Test
    void aNewDependencyGoesWhereTheMostNodesCanUseIt() {
        join("edge-2", behindNat("10.0.0.2", "shop"));
        join("depot", behindNat("10.0.0.1", "depot"));
        deploy(service("db", 1), on("db", onPort(80, service("web", 1))).setReplicas(2));
        assertThat(nodesOf("web")).containsExactly("edge", "edge-2");

        join("cloud", linked("198.51.100.1"));
        deploy(service("queue", 1), on("queue", service("agent", 1)).setEveryNode(true));
        assertThat(nodesOf("queue")).containsExactly("cloud");
    }

    @Test
    void newWorkloadsAdaptToOneThatIsOnlyLookedUpAgain() {
        Workload.Builder cache = service("cache", 1).setArtifact(Workloads.artifact(Workloads.latest(), null));
        deploy(cache);

        deploy(service("db", 1), cache, service("web", 1).setDependsOn(List.of("cache", "db")));

        assertThat(nodesOf("db")).isEqualTo(nodesOf("cache"));
        assertThat(world.starts).hasSize(3);
    }

    @Test
    void aDependentGetsAReplicaThatItCanUseThoughAnotherComesFirst() {
        deploy(database("store", 1).setReplicas(2));
        join("edge-2", behindNat("10.0.0.2", "shop"));
        join("neighbour", loopback("home"));

        deploy(
                database("store", 1).setReplicas(2),
                on("store", service("web", 1)).setEveryNode(true));

        assertThat(world.processes("web"))
                .hasSize(4)
                .allSatisfy(work -> assertThat(
                                work.generation.getUpstreams().get("store").get("http"))
                        .startsWith(work.key.node().startsWith("edge") ? "10.0.0.1:" : "127.0.0.1:"));
    }

    @Test
    void movingADependencyOutOfReachOfWhatRunsIsRejected() {
        Workload.Builder web = on("db", service("web", 1)).setNode("edge");
        deploy(service("db", 1).setNode("edge"), web);

        assertThat(world.deploy(service("db", 1).setNode("local"), web).getState())
                .isEqualTo(DeploymentState.REJECTED);
        assertThat(world.starts).hasSize(2);

        deploy(service("db", 1).setNode("local"), web.setNode(null));
        assertThat(nodesOf("web")).containsExactly("local");
    }

    @Test
    void aDependentFollowsADependencyWhoseAddressIsSpeltTheSameOnAnotherMachine() {
        join("other", loopback("elsewhere"));
        Workload.Builder db = onPort(5432, service("db", 1));
        Workload.Builder web = on("db", service("web", 1));
        deploy(db.setNode("local"), web);

        deploy(db.setNode("other"), web);

        assertThat(nodesOf("web")).containsExactly("other");
    }

    @Test
    void aDrainLeavesADependencyWhereAllItsDependentsCanUseIt() {
        join("cloud", linked("198.51.100.1"));
        deploy(service("queue", 1), on("queue", service("agent", 1)).setEveryNode(true));

        world.declare("cloud", NodeState.DRAINING, false);
        world.runFor(A_WHILE);

        assertThat(nodesOf("queue")).containsExactly("cloud");
        assertThat(world.starts).hasSize(4);
    }

    @Test
    void whatRunsIsLeftAloneWhenItsAddressTurnsOutToBeOfNoUse() {
        join("neighbour", loopback("home"));
        Workload.Builder db = service("db", 1).setNode("local");
        Workload.Builder web = on("db", service("web", 1)).setNode("neighbour");
        deploy(db, web);

        world.relocate("neighbour", loopback("elsewhere"));
        world.runFor(A_WHILE);
        deploy(db, web, service("other", 1));
        DeploymentStatus restart = world.carryOut(request(RequestKind.RESTART).setWorkloadName("web"));

        assertThat(restart.getError().getCode()).isEqualTo(ErrorCode.CONFLICT);
        assertThat(world.processes("web")).containsExactly(world.starts.get(1));
    }

    @Test
    void anInstanceCountsByTheAddressThatItHasUntilItIsRestarted() {
        Workload.Builder db = service("db", 1).setNode("local");
        Workload.Builder web = on("db", service("web", 1)).setNode("edge");
        deploy(db);
        world.relocate("local", reachable("home"));

        assertThat(dryRun(db, web).getMessage()).contains("127.0.0.1", "Restart db");
        world.carryOut(request(RequestKind.RESTART).setWorkloadName("db"));
        assertThat(dryRun(db, web)).isNull();
    }

    @Test
    void anAddressThatChangesDuringADeploymentFailsItBeforeTheOldInstanceStops() {
        world.relocate("local", reachable("home"));
        deploy(onPort(80, service("web", 1)).setNode("edge"));
        String id = world.submit(
                service("db", 1).setNode("local"),
                on("db", onPort(80, service("web", 1))).setNode("edge"));

        world.relocate("local", loopback("home"));

        assertThat(world.end(id).getError().getCode()).isEqualTo(ErrorCode.CONFLICT);
        assertThat(world.deployment(id).getRollback()).isEqualTo(RollbackOutcome.NOT_NEEDED);
        assertThat(world.processes("web")).containsExactly(world.starts.get(0));
    }

    @Test
    void aDependencyStaysOnALostNodeIfItsDependentCouldUseItNowhereElse() {
        deploy(service("cache", 1), on("cache", service("web", 1)).setNode("edge"));

        world.declare("edge", NodeState.LOST, true);
        world.runFor(A_WHILE);
        assertThat(messages()).anyMatch(message -> message.contains("its dependents cannot use"));
        world.declare("edge", NodeState.ONLINE, false);
        world.runFor(A_WHILE);

        assertThat(world.starts).hasSize(2);
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aDrainMovesADependencyAndItsDependentTogether() {
        join("depot", behindNat("10.0.0.1", "depot"));
        deploy(service("db", 1), on("db", service("web", 1)));
        String node = nodesOf("db").get(0);

        world.declare(node, NodeState.DRAINING, false);
        world.runFor(A_WHILE);

        assertThat(nodesOf("web")).hasSize(1).doesNotContain(node).isEqualTo(nodesOf("db"));
    }

    @Test
    void aNodeThatJoinsOutOfReachWaitsVisiblyUntilItIsNot() {
        world.relocate("local", behindNat("10.0.0.2", "shop"));
        deploy(service("db", 1).setNode("edge"), on("db", service("agent", 1)).setEveryNode(true));

        join("depot", behindNat("10.0.0.3", "depot"));
        world.runFor(A_WHILE);
        assertThat(messages()).anyMatch(message -> message.contains("slipway.node.advertise-host"));
        assertThat(nodesOf("agent")).containsExactly("edge", "local");

        world.relocate("depot", behindNat("10.0.0.3", "shop"));
        world.runFor(A_WHILE);
        assertThat(nodesOf("agent")).containsExactly("depot", "edge", "local");
    }

    @Test
    void aPortThatIsTakenOnTheOnlyNodeWithinReachIsNamedAsTheCause() {
        world.nodes.get("local").foreignPort = 80;

        DeploymentStatus deployment =
                world.deploy(service("db", 1).setNode("local"), on("db", onPort(80, service("web", 1))));

        assertThat(deployment.getError().getCode()).isEqualTo(ErrorCode.PORT_IN_USE);
    }

    @Test
    void aGuestStartsWithoutAnAddressThatItCannotUseAndGetsItLaterWithoutAReboot() {
        deploy(
                onPort(5432, service("db", 1)).setNode("local"),
                on("db", service("guest", 1)).setType(WorkloadType.VM).setNode("edge"));
        world.runFor(A_WHILE);
        assertThat(world.processes("guest").get(0).generation.getUpstreams()).isEmpty();

        world.relocate("edge", loopback("home"));
        world.runFor(A_WHILE);

        assertThat(world.processes("guest").get(0).generation.getUpstreams())
                .isEqualTo(Map.of("db", Map.of("http", "127.0.0.1:5432")));
        assertThat(world.starts).hasSize(2);
    }

    @Test
    void peersAreOfTheAskersKindAndWithinItsReachAndEachGroupReadsTheHubOnce() {
        join("edge-2", behindNat("10.0.0.2", "shop"));
        join("far", linked("198.51.100.1"));
        join("hut", behindNat("10.0.0.1", "hut"));
        join("neighbour", loopback("home"));
        join("server", reachable("server"));

        world.submit(service("agent", 1).setEveryNode(true));

        assertThat(world.observed.wanted())
                .extracting(Generation::getPeers)
                .containsExactly(
                        List.of(),
                        List.of("https://10.0.0.1:7444/edge"),
                        List.of(),
                        List.of("https://198.51.100.1:7444/far"),
                        List.of(),
                        List.of("http://127.0.0.1:7444/local"),
                        List.of());
    }

    private static Workload.Builder on(String dependency, Workload.Builder workload) {
        return workload.setDependsOn(List.of(dependency));
    }

    private void join(String id, Whereabouts where) {
        world.join(id, Map.of(), where);
    }

    private void deploy(Workload.Builder... workloads) {
        DeploymentStatus deployment = world.deploy(workloads);
        assertThat(deployment.getState()).as("%s", deployment.getError()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    private Refusal dryRun(Workload.Builder... workloads) {
        return world.ask(request(RequestKind.DEPLOY).setPlan(plan(workloads)).setDryRun(true))
                .getRefusal();
    }

    private List<String> nodesOf(String workload) {
        return world.processes(workload).stream().map(work -> work.key.node()).toList();
    }

    private List<String> messages() {
        return world.observed.environment().getInstances().stream()
                .map(InstanceStatus::getMessage)
                .filter(Objects::nonNull)
                .toList();
    }
}
