package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.CRASH;
import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.SimulatedNode.Work;
import dev.slipway.orchestrator.simulation.World;
import dev.slipway.orchestrator.state.Write;
import dev.slipway.schemas.status.DeploymentState;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** At each step of a rollout in turn, the store is cut down to what 0.1.0 could write, and the rollout must go on from there. */
class UpgradeInARolloutTest {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itEndsAsItWouldHaveAndRestartsNothingElse(boolean failing) throws IOException {
        Map<String, Schema> released = new Schema.Parser()
                .parse(new File("../released/0.1.0/records.avsc")).getTypes().stream()
                        .collect(Collectors.toMap(Schema::getFullName, schema -> schema));
        int steps = 0;
        for (boolean underWay = true; underWay; steps++) {
            var world = new World(1, "a", "b");
            world.deploy(
                    service("same", 1),
                    database("db", 1),
                    service("web", 1).setReplicas(2).setDependsOn(List.of("db")));
            List<Work> same = world.processes("same");
            String id = world.submit(
                    service("same", 1),
                    database("db", 2),
                    service("web", 2)
                            .setReplicas(2)
                            .setDependsOn(List.of("db"))
                            .setCommand(failing ? CRASH : List.of("serve")));
            var left = new AtomicInteger(steps);
            world.runUntil(
                    () -> left.getAndDecrement() == 0 || world.deployment(id).getFinishedAt() != null);
            underWay = world.deployment(id).getFinishedAt() == null;

            world.state.apply(world.state.keys().stream()
                    .filter(key -> key.contains("/CHECK/"))
                    .map(key -> new Write(key, null))
                    .toList());
            world.state.reduceTo(released);
            Upgrade.missingTimers(world.state).forEach(timer -> world.apply(new Input.TimerFired(timer)));

            assertThat(world.end(id).getState())
                    .as("after %d steps", steps)
                    .isEqualTo(failing ? DeploymentState.FAILED : DeploymentState.SUCCEEDED);
            world.runFor(Duration.ofMinutes(1));
            assertThat(world.processes("same")).isEqualTo(same);
            assertThat(Stream.of("db", "web").flatMap(name -> world.processes(name).stream()))
                    .hasSize(3)
                    .allMatch(work -> work.sha256.equals(digest(failing ? 1 : 2)));
        }
        assertThat(steps).isGreaterThan(20);
    }
}
