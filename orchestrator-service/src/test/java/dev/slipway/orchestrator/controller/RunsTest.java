package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.job;
import static dev.slipway.orchestrator.simulation.Workloads.mounting;
import static dev.slipway.orchestrator.simulation.Workloads.scheduled;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Whereabouts;
import dev.slipway.schemas.plan.Overlap;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.EnvironmentStatus;
import dev.slipway.schemas.status.Health;
import dev.slipway.schemas.status.RunState;
import dev.slipway.schemas.status.RunStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs and schedules. */
class RunsTest {
    private final World world = new World(1);

    RunsTest() {
        Stream.of("a", "b").forEach(id -> world.join(id, Map.of(), new Whereabouts(id, id, null, false)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void aJobGoesToTheNodeOfTheVolumeThatItMounts(String node) {
        DeploymentStatus first = world.deploy(database("db", 1).setNode(node), mounting("db", job("migrate", 1)));

        assertThat(first.getState()).as("%s", first).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(end(world.run("migrate")))
                .extracting(RunStatus::getState, RunStatus::getNode)
                .containsExactly(RunState.SUCCEEDED, node);
    }

    @Test
    void aRunThatFailsChangesNoStatusAndStopsNothing() {
        world.deploy(database("db", 1));
        EnvironmentStatus before = world.observed.environment();

        assertThat(end(world.run("db", "crash")).getState()).isEqualTo(RunState.FAILED);
        assertThat(world.observed.environment())
                .extracting(
                        EnvironmentStatus::getStatus,
                        EnvironmentStatus::getHealth,
                        EnvironmentStatus::getVersion,
                        EnvironmentStatus::getInstances)
                .containsExactly(EnvironmentState.DEPLOYED, Health.HEALTHY, 1L, before.getInstances());
    }

    @Test
    void afterAnOutageAScheduleCatchesUpOnceAndRecordsWhatItSkipped() {
        world.deploy(scheduled("0 * * * *", Overlap.SKIP, job("backup", 1)));
        assertThat(world.observed.runs).isEmpty();

        world.restartOrchestrator(Duration.ofHours(5));
        world.runFor(Duration.ofSeconds(1));

        assertThat(states()).containsExactlyInAnyOrder(RunState.SKIPPED, RunState.SUCCEEDED);
    }

    @Test
    void aClockThatIsSetBackRepeatsNoInstant() {
        world.deploy(scheduled("0 * * * *", Overlap.SKIP, job("backup", 1)));
        world.runFor(Duration.ofHours(3));

        world.setClockBack(Duration.ofHours(2));
        world.runFor(Duration.ofHours(3));

        assertThat(states()).hasSize(4).containsOnly(RunState.SUCCEEDED);
        assertThat(world.oneOffStarts).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({"SKIP, RUNNING, SKIPPED", "ALLOW, RUNNING, RUNNING", "REPLACE, CANCELLED, RUNNING"})
    void overlapDecidesWhatHappensWhileTheLastRunGoesOn(Overlap overlap, RunState first, RunState second) {
        world.nodes.values().forEach(node -> node.runsHang = true);
        world.deploy(scheduled("0 * * * *", overlap, job("backup", 1)));
        world.runFor(Duration.between(
                        world.now(), world.observed.schedules.get("backup").getNextAt())
                .plusMinutes(61));

        assertThat(states()).containsExactly(first, second);
    }

    private List<RunState> states() {
        return world.observed.runs.values().stream()
                .sorted(Comparator.comparing(RunStatus::getScheduledFor))
                .map(RunStatus::getState)
                .toList();
    }

    private RunStatus end(String id) {
        world.runUntil(() -> world.observed.runs.get(id).getFinishedAt() != null);
        return world.observed.runs.get(id);
    }
}
