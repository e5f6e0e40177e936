package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.onPort;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.node.Generation;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.store.StoredEnvironment;
import dev.slipway.schemas.store.StoredInstance;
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
        world.state.edit(StoredEnvironment.class, stored -> stored.setUpgraded(false));
        world.state.edit(StoredInstance.class, instance -> instance.setUpstreams(Map.of()));
        world.state.edit(Generation.class, generation -> generation.setUpstreams(Map.of()));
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
