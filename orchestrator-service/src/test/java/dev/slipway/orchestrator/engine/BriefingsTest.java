package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.commit;
import static dev.slipway.orchestrator.simulation.Workloads.polled;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.orchestrator.simulation.NodeLocations;
import dev.slipway.orchestrator.simulation.SimulatedNode;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Briefing;
import dev.slipway.schemas.node.Neighbour;
import dev.slipway.schemas.node.Route;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.Protocol;
import dev.slipway.schemas.plan.Vm;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.InstanceStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What running instances are told without a restart: where names lead, who may call, and what to poll. */
class BriefingsTest {

    private final World world = new World(1);

    @BeforeEach
    void join() {
        Stream.of("a", "b").forEach(id -> world.join(id, Map.of(), NodeLocations.reachable(id)));
    }

    @Test
    void twoThatLinkToEachOtherFollowEachOthersUpdatesWithoutARestart() {
        world.deploy(container("web", 1, "api"), container("api", 1, "web"));
        long web = world.processes("web").get(0).number;

        world.deploy(container("web", 1, "api"), container("api", 2, "web").setReplicas(2));

        assertThat(world.processes("web").get(0).number).isEqualTo(web);
        assertThat(briefingOf("web").getNeighbours())
                .containsExactly(new Neighbour(
                        "api",
                        List.of("api"),
                        List.of(new Route(
                                80,
                                Protocol.TCP,
                                world.processes("api").stream()
                                        .map(api -> api.addresses.get("http"))
                                        .sorted()
                                        .toList()))));
    }

    @Test
    void aDependencyThatOnlyExposesPortsIsReplacedWithoutARestartOfItsDependent() {
        Workload.Builder web = container("web", 1).setDependsOn(List.of("db"));
        world.deploy(web, container("db", 1).setPorts(Map.of()).setExpose(List.of("5432/tcp")));

        world.deploy(web, container("db", 2).setPorts(Map.of()).setExpose(List.of("5432/tcp")));

        assertThat(world.starts).hasSize(3);
        assertThat(briefingOf("web").getNeighbours().get(0).getRoutes().get(0).getAddresses())
                .containsExactly(world.processes("db").get(0).addresses.get("5432/tcp"));
    }

    @Test
    void aFurtherLinkAndAnotherNameRestartNothing() {
        world.deploy(container("web", 1, "api"), container("api", 1));

        world.deploy(
                container("web", 1).setLinks(Map.of("my_api", "api", "db", "db")),
                container("api", 1),
                container("db", 1).setPorts(Map.of()).setExpose(List.of("5432/tcp")));

        assertThat(world.starts).hasSize(3);
        assertThat(briefingOf("web").getNeighbours())
                .extracting(
                        Neighbour::getNames,
                        neighbour -> neighbour.getRoutes().get(0).getPort())
                .containsExactly(tuple(List.of("my_api"), 80), tuple(List.of("db"), 5432));
    }

    @Test
    void anExposedPortIsOpenToTheNodesOfThoseThatLinkToItAndNoOthers() {
        world.join("c", Map.of(), NodeLocations.behindNat("10.0.0.7", "198.51.100.9"));

        world.deploy(
                container("db", 1).setExpose(List.of("5432/tcp")).setNode("a"),
                container("web", 1, "db").setNode("c"),
                container("other", 1).setNode("b"));

        assertThat(briefingOf("db").getCallers()).containsExactly("10.0.0.7", "198.51.100.9");
    }

    @Test
    void linkedWorkloadsGoWhereTheyReachEachOtherAndOneThatCannotSaysSo() {
        world.join("far", Map.of(), NodeLocations.behindNat("10.0.0.7", "shop"));
        world.deploy(container("db", 1).setNode("far"), container("web", 1, "db"));
        assertThat(world.nodes.get("far").processes()).hasSize(2);

        world.deploy(
                container("db", 1).setNode("far"), container("web", 1, "db").setNode("a"));

        assertThat(briefingOf("web").getNeighbours().get(0).getRoutes()).isEmpty();
        assertThat(world.observed.environment().getInstances())
                .extracting(InstanceStatus::getMessage)
                .contains("cannot reach db, whose address is of no use on node a");
    }

    @Test
    void aGuestWhoseUserDataNamesAnAddressIsToldItAndRestartsWithIt() {
        Workload.Builder guest = service("vm", 1)
                .setType(WorkloadType.VM)
                .setDependsOn(List.of("db"))
                .setVm(Vm.newBuilder()
                        .setUserData("${DB_HTTP_ADDRESS}")
                        .setTemplated(true)
                        .build());
        world.deploy(service("db", 1), guest);

        world.deploy(service("db", 2), guest);

        assertThat(world.processes("vm").get(0).generation.getUpstreams())
                .isEqualTo(Map.of("db", world.processes("db").get(0).addresses));
    }

    @Test
    void aCommitThatAPollFindsIsDeployedAndOneThatFailsIsNotTriedAgain() {
        world.deploy(service("web", 1).setArtifact(polled()).setReplicas(2));

        push();
        assertThat(world.processes("web")).extracting(work -> work.revision).containsOnly(commit(world.latestBuild));

        world.nodes.values().forEach(node -> node.failingStarts = 1);
        push();
        world.nodes.values().forEach(SimulatedNode::restate);
        world.runFor(Duration.ofMinutes(5));

        assertThat(polls())
                .extracting(DeploymentStatus::getState)
                .containsExactly(DeploymentState.SUCCEEDED, DeploymentState.FAILED);
    }

    @Test
    void aCommitThatIsFoundWhileTheOneBeforeItFailsIsDeployedNext() {
        world.deploy(service("web", 1).setNode("a").setArtifact(polled()));
        world.nodes.get("a").failingStarts = 1;
        world.latestBuild++;
        world.nodes.get("a").restate();
        world.runUntil(() -> world.observed.wanted().stream()
                .anyMatch(generation -> commit(2)
                        .equals(generation
                                .getDefinition()
                                .getArtifact()
                                .getSource()
                                .getRevision())));

        push();

        assertThat(polls())
                .extracting(DeploymentStatus::getState)
                .containsExactly(DeploymentState.FAILED, DeploymentState.SUCCEEDED);
    }

    @Test
    void aRollbackIsNotUndoneByAPollUntilItIsResumed() {
        world.deploy(service("web", 1).setArtifact(polled()));
        String first = commit(world.latestBuild);
        push();
        world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L));
        String restored = world.processes("web").get(0).sha256;

        push();
        assertThat(world.processes("web").get(0).sha256).isEqualTo(restored).endsWith(first);

        world.ask(request(RequestKind.RESUME));
        world.runFor(Duration.ofMinutes(1));
        assertThat(world.processes("web").get(0).revision).isEqualTo(commit(world.latestBuild));
    }

    private void push() {
        world.latestBuild++;
        world.nodes.values().forEach(SimulatedNode::restate);
        world.runFor(Duration.ofMinutes(1));
    }

    private List<DeploymentStatus> polls() {
        return world.observed.deployments.values().stream()
                .filter(deployment -> deployment.getActor().equals("git.poll"))
                .toList();
    }

    private Briefing briefingOf(String workload) {
        world.runFor(Duration.ofSeconds(1));
        return world.processes(workload).get(0).generation.getBriefing();
    }

    private static Workload.Builder container(String name, int build, String... links) {
        return service(name, build)
                .setType(WorkloadType.CONTAINER)
                .setPorts(Map.of("http", new Port(null, 80, Protocol.TCP, null)))
                .setLinks(Stream.of(links).collect(Collectors.toMap(link -> link, link -> link)));
    }
}
