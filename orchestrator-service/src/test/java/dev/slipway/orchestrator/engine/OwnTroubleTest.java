package dev.slipway.orchestrator.engine;

import static dev.slipway.orchestrator.simulation.Workloads.digest;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static dev.slipway.orchestrator.simulation.World.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.request.RequestKind;
import dev.slipway.schemas.status.DeploymentState;
import dev.slipway.schemas.status.DeploymentStatus;
import dev.slipway.schemas.status.EnvironmentState;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Health;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The orchestrator is away, behind or broken. */
class OwnTroubleTest {

    private final World world = new World(1, "a");

    @Test
    void anOutageDoesNotCountTowardsNoCapacity() {
        String id = world.submit(
                service("web", 1).setNodeLabels(Map.of("site", "none")).setStallTimeoutMillis(60_000));
        world.runFor(Duration.ofSeconds(30));

        world.restartOrchestrator(Duration.ofHours(1));
        world.runFor(Duration.ofSeconds(29));
        assertThat(world.deployment(id).getError()).isNull();

        world.runFor(Duration.ofSeconds(3));
        assertThat(world.deployment(id).getError().getCode()).isEqualTo(ErrorCode.NO_CAPACITY);
    }

    @Test
    void anAnswerThatWaitsInLineIsNoSilence() {
        String id = world.submit(service("web", 1));
        world.runUntil(world::hasEventsInLine);

        world.skip(Duration.ofMinutes(20));

        assertThat(world.end(id).getState()).isEqualTo(DeploymentState.SUCCEEDED);
    }

    @Test
    void aDeploymentWhosePassesThrowCanBeCancelled() {
        world.deploy(service("web", 1));
        String id = beginAnUpdateAndDamage("target/");

        world.cancel(id);
        world.runFor(Duration.ofMinutes(2));

        assertThat(world.deployment(id).getState()).isEqualTo(DeploymentState.CANCELLED);
        assertThat(world.processes("web")).containsExactly(world.starts.get(0));
        assertThat(world.observed.environment().getHealth()).isEqualTo(Health.HEALTHY);
    }

    @ParameterizedTest
    @CsvSource({"target/,1", "version/,1", "watched/,1", "watched/,40"})
    void anEnvironmentWhosePassesThrowCanBeDeleted(String damaged, int replicas) {
        world.deploy(service("web", 1).setReplicas(replicas));
        String update = beginAnUpdateAndDamage(damaged);

        DeploymentStatus deletion = world.carryOut(request(RequestKind.DELETE));

        assertThat(world.deployment(update).getState()).isEqualTo(DeploymentState.CANCELLED);
        assertThat(deletion.getState()).isEqualTo(DeploymentState.SUCCEEDED);
        assertThat(world.observed.environment().getStatus()).isEqualTo(EnvironmentState.DELETED);
        assertThat(world.processes("web")).isEmpty();
    }

    private String beginAnUpdateAndDamage(String table) {
        world.nodes.get("a").slowDigest = digest(2);
        String id = world.submit(service("web", 2));
        world.runFor(Duration.ofSeconds(1));
        world.salvageWhatThrows();
        world.state.damaged = key -> key.startsWith(table);
        return id;
    }
}
