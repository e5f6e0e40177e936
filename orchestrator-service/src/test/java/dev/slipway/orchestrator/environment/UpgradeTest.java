package dev.slipway.orchestrator.environment;

import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UpgradeTest {

    private final World world = new World(1, "a");
    private final Workload.Builder guest =
            service("guest", 1).setType(WorkloadType.VM).setDependsOn(List.of("db"));

    @BeforeEach
    void deployAsTheFirstReleaseDid() {
        world.deploy(guest, onPort(5432, service("db", 1)));
        world.runFor(Duration.ofMinutes(1));
        var ledger = new Ledger(world.state);
        ledger.edit(Tables.ENVIRONMENTS.key(World.ENVIRONMENT)).orElseThrow().setUpgraded(false);
        ledger.editAll(Tables.INSTANCES.key(World.ENVIRONMENT)).forEach(instance -> instance.setUpstreams(Map.of()));
        ledger.editAll(Tables.GENERATIONS.key(World.ENVIRONMENT))
                .forEach(generation -> generation.setUpstreams(Map.of()));
        world.state.apply(ledger.writes());
        world.processes("guest").get(0).generation.setUpstreams(Map.of());
    }

    @Test
    void aRunningGuestIsGivenItsUpstreamsUnaskedAndWithoutARestart() {
        upgrade();

        assertThat(world.processes("guest").get(0).generation.getUpstreams())
                .isEqualTo(Map.of("db", Map.of("http", "a:5432")));
        assertThat(world.starts).extracting(work -> work.key.workload()).containsExactly("db", "guest");
        assertThat(Upgrade.missingTimers(world.state)).isEmpty();
    }

    @Test
    void fromThenOnItRestartsWhenAPublishedPortChanges() {
        upgrade();

        world.deploy(guest, onPort(5433, service("db", 1)));

        assertThat(world.starts).extracting(work -> work.key.workload()).containsExactly("db", "guest", "db", "guest");
    }

    private void upgrade() {
        Upgrade.missingTimers(world.state).forEach(timer -> world.apply(new Input.TimerFired(timer)));
        world.runFor(Duration.ofMinutes(1));
    }
}
