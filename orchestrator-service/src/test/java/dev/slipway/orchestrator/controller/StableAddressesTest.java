package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.Workloads;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.RouteStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StableAddressesTest extends ReleaseCase {

    @Test
    void aDependencysUpdateRestartsNoDependent() {
        world.deploy(web(1), service("front", 1).setDependsOn(List.of("web")));
        List<Work> dependents = world.processes("front");

        world.deploy(web(2), service("front", 1).setDependsOn(List.of("web")));

        assertThat(builds("web")).containsExactly(2);
        assertThat(world.processes("front")).isEqualTo(dependents);
        assertThat(dependents.get(0).generation.getUpstreams()).isEqualTo(Map.of("web", Map.of("http", ":8080")));
    }

    @Test
    void aStablePortIsAddedWithoutARestart() {
        world.deploy(service("web", 1));
        List<Work> before = world.processes("web");

        world.deploy(web(1));

        assertThat(world.processes("web")).isEqualTo(before);
        assertThat(world.observed.environment().getRoutes())
                .extracting(RouteStatus::getAddress)
                .containsExactly("a:8080");
    }

    @Test
    void anOldInstanceRunsUntilItsRequestsHaveEndedOrHadTheirTime() {
        world.deploy(web(1));
        world.nodes.get("a").proxy.busy = true;
        String id = world.submit(web(2).setUpdate(update(null)));

        world.runFor(Duration.ofSeconds(29));
        assertThat(builds("web")).containsExactly(1, 2);
        world.runFor(Duration.ofSeconds(2));

        assertThat(builds("web")).containsExactly(2);
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void theDrainOfTheNewPlanIsTheOneThatCounts() {
        world.deploy(web(1));
        world.nodes.get("a").proxy.busy = true;
        var patient = update(null);
        patient.setDrainMillis(120_000);
        world.submit(web(2).setUpdate(patient));

        world.runFor(Duration.ofSeconds(119));

        assertThat(builds("web")).containsExactly(1, 2);
    }

    @Test
    void aPortPassesToAnotherWorkloadOnlyAfterTheLastCheckpoint() {
        world.deploy(web(1), Workloads.behind(PORT + 1, service("next", 1)));
        String id = world.send(World.request(RequestKind.DEPLOY)
                .setPlan(Workloads.plan(
                        Workloads.behind(PORT + 1, service("web", 1)), Workloads.behind(PORT, service("next", 1))))
                .setPrepare(true));

        awaiting(Awaiting.APPROVAL, id);
        assertThat(workloadAt(PORT)).isEqualTo("web");
        world.approve(id);
        world.end(id);

        assertThat(workloadAt(PORT)).isEqualTo("next");
    }

    @Test
    void aQueuedPlanHasItsClaimsAlready() {
        world.send(World.request(RequestKind.DEPLOY)
                .setPlan(Workloads.plan(service("web", 1)))
                .setPrepare(true));

        world.submit(web(2), Workloads.onPort(5432, service("db", 1)));
        world.runFor(Duration.ofMinutes(1));

        assertThat(world.observed.view.getClaims()).containsExactly("8080", "published:5432");
    }

    @Test
    void aPortThatAnotherProgramHasFailsTheDeployment() {
        world.nodes.get("a").foreignPort = PORT;

        DeploymentStatus failed = world.deploy(web(1));

        assertThat(failed.getError().getCode()).isEqualTo(ErrorCode.PORT_IN_USE);
        assertThat(world.processes("web")).isEmpty();
    }

    @Test
    void anInstanceBehindNatGetsNoTrafficFromOutsideAndTheStatusSaysSo() {
        world = new World(1);
        world.join("hub", Map.of(), new Whereabouts("198.51.100.1", "one", null, false));
        world.join("shop", Map.of(), new Whereabouts("192.168.1.5", "two", "203.0.113.9", true));

        world.deploy(web(1).setEveryNode(true));

        assertThat(hostsKnownTo("hub")).containsExactly("198.51.100.1");
        assertThat(hostsKnownTo("shop")).containsExactlyInAnyOrder("198.51.100.1", "192.168.1.5");
        assertThat(world.observed.environment().getRoutes())
                .extracting(RouteStatus::getNode, RouteStatus::getUnreachableNodes)
                .containsExactly(tuple("hub", List.of("shop")), tuple("shop", List.of()));
    }

    private String workloadAt(int port) {
        return world.nodes.get("a").proxy.routes().stream()
                .filter(route -> route.getNumbers().contains(port))
                .findFirst()
                .orElseThrow()
                .getWorkload();
    }

    private List<String> hostsKnownTo(String node) {
        return world.nodes.get(node).proxy.routes().get(0).getBackends().stream()
                .map(Backend::getAddress)
                .map(address -> address.substring(0, address.indexOf(':')))
                .toList();
    }
}
