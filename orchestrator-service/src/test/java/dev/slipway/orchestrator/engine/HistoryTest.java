package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.CRASH;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.history.History;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HistoryTest {

    private final World world = new World(1, "a");

    @Test
    void historyIsPrunedToItsLimitButNeverWithinADay() {
        for (int build = 1; build <= 50; build++) {
            world.deploy(service("web", build));
        }
        world.runFor(Duration.ofHours(24));
        assertThat(world.observed.deployments).hasSize(50);

        world.runFor(Duration.ofHours(2));

        assertThat(world.observed.versions.keySet()).containsExactly(47L, 48L, 49L, 50L);
        assertThat(world.observed.deployments.keySet()).containsExactly("r46", "r47", "r48", "r49");
        assertThat(world.observed.events.values())
                .allMatch(event -> world.observed.deployments.containsKey(event.getDeploymentId()));
        assertThat(world.state.keys()).hasSizeLessThan(20);
    }

    @Test
    void aLongListOfEventsIsPrunedOverSeveralDecisions() {
        String id = world.submit(service("web", 1));
        Generation first = world.observed.wanted().get(0);
        for (int sequence = 0; sequence < History.EVENTS_AT_A_TIME * 3 / 2; sequence++) {
            world.deliver(StageEvent.newBuilder()
                    .setKind(StageEventKind.STAGE)
                    .setWorkerId("a talkative one")
                    .setEnvironment(World.ENVIRONMENT)
                    .setWorkload("web")
                    .setNode("a")
                    .setGeneration(first.getNumber())
                    .setSequence(sequence)
                    .setStage(Stage.DOWNLOADING)
                    .build());
        }
        world.end(id);
        for (int build = 2; build <= 2 + World.LIMITS.history(); build++) {
            world.deploy(service("web", build));
        }
        assertThat(world.observed.events).hasSizeGreaterThan(History.EVENTS_AT_A_TIME * 3 / 2);
        world.meter = decision -> assertThat(decision.outputs()).hasSizeLessThan(History.EVENTS_AT_A_TIME + 100);

        world.runFor(Duration.ofHours(26));

        assertThat(world.observed.deployments).doesNotContainKey(id);
        assertThat(world.observed.events.values())
                .noneMatch(event -> event.getDeploymentId().equals(id));
    }

    @Test
    void theDeploymentBehindTheCurrentVersionIsNeverPruned() {
        String good = world.deploy(service("web", 1)).getId();
        for (int i = 0; i < 10; i++) {
            world.deploy(service("web", 2).setCommand(CRASH));
        }

        world.runFor(Duration.ofDays(3));

        assertThat(world.observed.deployments).containsKey(good).hasSizeLessThanOrEqualTo(World.LIMITS.history() + 1);
    }

    @Test
    void aRollbackMakesANewVersionAndADeletedNameGoesOnCounting() {
        world.deploy(service("web", 1));
        world.deploy(service("web", 2));

        assertThat(world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L)).getVersion())
                .isEqualTo(3);
        assertThat(world.observed.current()).isEqualTo(plan(service("web", 1)));
        world.carryOut(request(RequestKind.DELETE));
        assertThat(world.deploy(service("web", 1)).getVersion()).isEqualTo(4);
    }

    @Test
    void aPlanWhoseBaseVersionPassesWhileItIsQueuedIsRejected() {
        world.submit(service("web", 1));

        var late = world.carryOut(
                request(RequestKind.DEPLOY).setPlan(plan(service("web", 2))).setBaseVersion(0L));

        assertThat(late.getState()).isEqualTo(DeploymentState.REJECTED);
        assertThat(late.getError().getCode()).isEqualTo(ErrorCode.CONFLICT);
    }

    @Test
    void aDeploymentBeyondTheQueuesLimitIsRejected() {
        for (int i = 0; i <= World.LIMITS.queuedDeployments(); i++) {
            world.submit(service("web", 1));
        }

        assertThat(world.deployment(world.submit(service("web", 1))).getState()).isEqualTo(DeploymentState.REJECTED);
    }

    @Test
    void aDryRunCreatesNoEnvironment() {
        var verdict = world.ask(
                request(RequestKind.DEPLOY).setPlan(plan(service("web", 1))).setDryRun(true));

        assertThat(verdict.getPreview().getAdded()).containsExactly("web");
        assertThat(world.observed.view).isNull();
        assertThat(world.ask(request(RequestKind.CREATE_ENVIRONMENT)).getCreated())
                .isTrue();
    }
}
