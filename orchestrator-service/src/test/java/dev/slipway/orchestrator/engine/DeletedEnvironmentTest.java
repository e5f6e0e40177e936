package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.plan;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.history.DeletedEnvironment;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.NodeState;
import dev.slipway.schemas.status.VolumeStatus;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.view.RefusalKind;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeletedEnvironmentTest {

    private static final Duration ALMOST_A_WEEK = DeletedEnvironment.KEPT.minusMinutes(10);
    private static final Duration OVER_A_WEEK = DeletedEnvironment.KEPT.plusMinutes(10);
    private static final String PASSWORD = "hunter2";

    private final World world = new World(1, "a");

    @Test
    void afterAWeekNothingIsLeftButItsNumbers() {
        for (int build = 1; build <= 30; build++) {
            world.deploy(withPassword(service("web", build)));
        }
        String session = world.send(request(RequestKind.OPEN_SESSION));
        delete(false);
        world.runFor(ALMOST_A_WEEK);
        assertThat(keysWithPassword()).isNotEmpty();
        assertThat(world.observed.sessions).containsKey(session);

        world.runFor(Duration.ofMinutes(20));

        assertThat(world.observed.view).isNull();
        assertThat(List.of(
                        world.observed.versions,
                        world.observed.deployments,
                        world.observed.events,
                        world.observed.sessions))
                .allMatch(Map::isEmpty);
        assertThat(world.state.keys()).containsExactly("environment/shop", "fleet/a");
        assertThat(keysWithPassword()).isEmpty();
        assertThat(world.ask(request(RequestKind.OPEN_SESSION)).getRefusal().getKind())
                .isEqualTo(RefusalKind.NOT_FOUND);
        assertThat(world.observed.view).isNull();
    }

    @Test
    void untilThenARollbackBringsItBackForGood() {
        world.deploy(service("web", 1));
        delete(false);
        world.runFor(ALMOST_A_WEEK);

        world.carryOut(request(RequestKind.ROLLBACK).setVersion(1L));
        world.runFor(OVER_A_WEEK);

        assertThat(world.processes("web")).hasSize(1);
        assertThat(world.observed.versions).containsOnlyKeys(1L, 2L);
        delete(false);
        world.runFor(ALMOST_A_WEEK);
        assertThat(world.observed.versions).containsOnlyKeys(1L, 2L);
    }

    @Test
    void itsNameIsThenNewToClientsAndGoesOnCounting() {
        world.deploy(service("web", 1));
        long generation = world.observed.wanted().get(0).getNumber();
        delete(false);
        world.runFor(OVER_A_WEEK);

        assertThat(world.ask(request(RequestKind.CREATE_ENVIRONMENT)).getCreated())
                .isTrue();
        assertThat(world.observed.environment().getStatus()).isEqualTo(EnvironmentState.NEVER_DEPLOYED);
        assertThat(world.observed.environment().getVersion()).isZero();
        var first = request(RequestKind.DEPLOY).setPlan(plan(service("web", 1))).setBaseVersion(0L);
        assertThat(world.carryOut(first).getVersion()).isEqualTo(2);
        assertThat(world.observed.wanted().get(0).getNumber()).isGreaterThan(generation);
    }

    @Test
    void keptVolumesKeepItListedWithoutItsPlansUntilTheyArePurged() {
        world.deploy(withPassword(database("db", 1)));
        delete(false);

        world.runFor(OVER_A_WEEK);

        assertThat(keysWithPassword()).isEmpty();
        assertThat(world.observed.environment().getVolumes())
                .extracting(VolumeStatus::getNode)
                .containsExactly("a");
        String purge = delete(true);
        assertThat(world.deployment(purge).getPurgedVolumes()).hasSize(1);
        world.runFor(Duration.ofHours(24));
        assertThat(world.observed.deployments)
                .as("its idempotency key holds for a day")
                .containsKey(purge);
        world.runFor(Duration.ofHours(2));
        assertThat(world.observed.view).isNull();
    }

    @Test
    void aNodeThatWasAwayKeepsItListedUntilItHasStoppedWhatItRan() {
        world.deploy(withPassword(service("web", 1)));
        world.declare("a", NodeState.LOST, true);
        world.carryOut(request(RequestKind.DELETE).setAbandon(true));

        world.runFor(OVER_A_WEEK);

        assertThat(keysWithPassword()).isEmpty();
        assertThat(world.observed.environment().getStatus()).isEqualTo(EnvironmentState.DELETED);
        world.declare("a", NodeState.ONLINE, false);
        world.runFor(Duration.ofMinutes(1));
        assertThat(world.processes("web")).isEmpty();
        assertThat(world.observed.view).isNull();
    }

    @Test
    void neitherASecondDeletionNorACancelledDeploymentPutsTheDayOff() {
        world.deploy(withPassword(service("web", 1)));
        delete(false);
        world.runFor(ALMOST_A_WEEK);
        delete(false);
        String cancelled = world.submit(withPassword(service("web", 2)));
        world.cancel(cancelled);
        assertThat(world.end(cancelled).getState()).isEqualTo(DeploymentState.CANCELLED);

        world.runFor(Duration.ofMinutes(20));

        assertThat(keysWithPassword()).isEmpty();
        assertThat(world.observed.deployments).containsKey(cancelled);
    }

    @Test
    void oneThatTheFirstReleaseDeletedGetsItsWeekFromTheUpgrade() {
        world.deploy(withPassword(service("web", 1)));
        delete(false);
        assertThat(Upgrade.missingTimers(world.state)).isEmpty();
        world.state.edit(StoredEnvironment.class, stored -> stored.setDeletedAt(null));
        world.state.apply(world.state.keys().stream()
                .filter(key -> key.startsWith("timer/"))
                .map(key -> new Write(key, null))
                .toList());
        world.runFor(Duration.ofDays(100));

        Upgrade.missingTimers(world.state).forEach(timer -> world.apply(new Input.TimerFired(timer)));

        assertThat(Upgrade.missingTimers(world.state)).isEmpty();
        world.runFor(ALMOST_A_WEEK);
        assertThat(world.observed.versions).hasSize(1);
        world.runFor(Duration.ofMinutes(20));
        assertThat(world.observed.view).isNull();
    }

    private String delete(boolean purge) {
        return world.carryOut(request(RequestKind.DELETE).setPurge(purge)).getId();
    }

    private static Workload.Builder withPassword(Workload.Builder workload) {
        return workload.setEnv(Map.of("PASSWORD", PASSWORD));
    }

    private List<String> keysWithPassword() {
        return world.state.keys().stream()
                .filter(key -> new String(world.state.bytesOf(key), StandardCharsets.ISO_8859_1).contains(PASSWORD))
                .toList();
    }
}
