package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.FLAWED;
import static dev.slipway.orchestrator.simulation.Workloads.behind;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Backend;
import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.ProxyMode;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.Awaiting;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.TrafficVerdict;
import dev.slipway.schemas.view.RefusalKind;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CanariesTest extends ReleaseCase {
    private static final Update APPROVED = update(new Canary(1, List.of(10), true, 0L));
    private static final Update BAKED = update(new Canary(1, List.of(10), false, 300_000L));

    @Test
    void aCanaryGetsItsShareBesideAllOldInstancesUntilItIsApproved() {
        world.deploy(web(1).setReplicas(3));
        String id = world.submit(web(2).setReplicas(3).setUpdate(APPROVED));

        awaiting(Awaiting.APPROVAL, id);
        world.runFor(Duration.ofDays(2));

        assertThat(builds("web")).containsExactly(1, 1, 1, 2);
        assertThat(percentOnTrial()).isEqualTo(10);
        world.approve(id);
        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(builds("web")).containsExactly(2, 2, 2);
    }

    @Test
    void aCancelLeavesTheVeryProcessesThatRanBefore() {
        world.deploy(web(1).setReplicas(3));
        List<Work> old = world.processes("web");
        String id = world.submit(web(2).setReplicas(3).setUpdate(APPROVED));
        awaiting(Awaiting.APPROVAL, id);

        world.cancel(id);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.CANCELLED);
        assertThat(world.processes("web")).isEqualTo(old);
    }

    @Test
    void oneApprovalCoversAllWorkloadsAndOnlyWhatACanaryNeedsChangesBeforeIt() {
        world.deploy(web(1), behind(PORT + 1, service("api", 1)), service("mailer", 1));
        String id = world.submit(
                job("migrate", 2),
                web(2).setUpdate(APPROVED).setDependsOn(List.of("migrate")),
                behind(PORT + 1, service("api", 2)).setUpdate(APPROVED),
                service("mailer", 2));

        assertThat(awaiting(Awaiting.APPROVAL, id).getCheckpoint().getOf()).isEqualTo(1);
        assertThat(world.starts).anyMatch(work -> work.key.workload().equals("migrate"));
        assertThat(List.of(builds("web"), builds("api"), builds("mailer")))
                .containsExactly(List.of(1, 2), List.of(1, 2), List.of(1));
        world.approve(id);

        world.end(id);
        assertThat(List.of(builds("web"), builds("api"), builds("mailer"))).containsOnly(List.of(2));
    }

    @Test
    void aPreviewThenAllTrafficIsBlueGreenAndASecondClickPassesNothing() {
        world.deploy(web(1).setReplicas(2));
        String id = world.submit(web(2).setReplicas(2).setUpdate(update(new Canary(null, List.of(0, 100), true, 0L))));
        awaiting(Awaiting.APPROVAL, id);
        assertThat(percentOnTrial()).isZero();

        world.approve(id);
        awaiting(Awaiting.APPROVAL, id);

        assertThat(percentOnTrial()).isEqualTo(100);
        assertThat(builds("web")).containsExactly(1, 1, 2, 2);
        assertThat(world.ask(request(RequestKind.APPROVE).setDeploymentId(id).setCheckpoint(1))
                        .getRefusal()
                        .getKind())
                .isEqualTo(RefusalKind.CONFLICT);
    }

    @Test
    void aRollbackIsNotPutOnTrial() {
        world.deploy(web(1).setUpdate(APPROVED));
        world.deploy(web(2));

        DeploymentStatus back = world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L));

        assertThat(back.getCheckpointsPassed()).isZero();
        assertThat(builds("web")).containsExactly(1);
    }

    @Test
    void tooFewRequestsAreNoPassUntilThereAreEnough() {
        world.deploy(web(1));
        String id = world.submit(web(2).setUpdate(BAKED));
        awaiting(Awaiting.BAKE, id);
        world.serve(200);

        assertThat(awaiting(Awaiting.APPROVAL, id).getTraffic().get(0).getVerdict())
                .isEqualTo(TrafficVerdict.TOO_FEW_REQUESTS);
        world.serve(2000);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void eachStepNeedsRequestsOfItsOwnAndAllTrafficIsJudgedByTheOldVersionsEarlierOnes() {
        world.deploy(web(1));
        String id = world.submit(web(2).setUpdate(update(new Canary(1, List.of(50, 100), false, 60_000L))));
        awaiting(Awaiting.BAKE, id);
        world.serve(1000);

        assertThat(awaiting(Awaiting.APPROVAL, id).getCheckpoint().getNumber()).isEqualTo(2);
        world.serve(100);

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void eachVersionIsSpokenToInItsOwnProtocol() {
        world.deploy(web(1));
        var next = web(2).setUpdate(APPROVED);
        next.getPorts().get("http").getFront().setProxy(ProxyMode.H2C);

        awaiting(Awaiting.APPROVAL, world.submit(next));

        var route = world.nodes.get("a").proxy.routes().get(0);
        assertThat(route.getProxy()).isEqualTo(ProxyMode.H2C);
        assertThat(route.getBackends()).extracting(Backend::getProxy).containsExactly(ProxyMode.HTTP, null);
    }

    @Test
    void aBuildThatFailsAFifthOfItsRequestsIsAlwaysRolledBack() {
        for (long seed = 0; seed < 100; seed++) {
            DeploymentStatus ended = bake(seed, 0.01, FLAWED);

            assertThat(ended.getError().getCode()).isEqualTo(ErrorCode.CANARY_FAILED);
            assertThat(builds("web")).containsExactly(1, 1, 1);
        }
    }

    /** Both versions fail some requests, so that chance has something to work with. */
    @Test
    void anEquallyGoodBuildPassesInAtLeast99Of100Runs() {
        assertThat(LongStream.range(0, 100)
                        .mapToObj(seed -> bake(seed, 0.05, List.of("serve")))
                        .filter(ended -> ended.getState() == DeploymentState.SUCCEEDED))
                .hasSizeGreaterThanOrEqualTo(99);
    }

    /** Ten requests a second, which are judged every five seconds. */
    private DeploymentStatus bake(long seed, double errorRate, List<String> command) {
        world = new World(seed, "a");
        world.errorRate = errorRate;
        world.deploy(web(1).setReplicas(3));
        String id = world.submit(web(2).setReplicas(3).setCommand(command).setUpdate(BAKED));
        awaiting(Awaiting.BAKE, id);
        while (world.deployment(id).getAwaiting() == Awaiting.BAKE) {
            world.serve(50);
            world.runFor(Duration.ofSeconds(5));
        }
        return world.end(id);
    }

    private int percentOnTrial() {
        List<Backend> backends = world.nodes.get("a").proxy.routes().get(0).getBackends();
        return 100
                * backends.stream()
                        .filter(Backend::getOnTrial)
                        .mapToInt(Backend::getWeight)
                        .sum()
                / backends.stream().mapToInt(Backend::getWeight).sum();
    }
}
