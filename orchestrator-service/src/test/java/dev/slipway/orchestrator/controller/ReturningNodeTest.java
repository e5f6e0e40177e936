package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.database;
import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.status.ErrorCode;
import dev.slipway.schemas.status.Failure;
import dev.slipway.schemas.status.NodeState;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A request for a node that has timed out, which an environment may read just before it learns that the node is back. */
class ReturningNodeTest {

    private enum Need {
        DEPLOYMENT,
        RUN
    }

    private final World world = new World(1, "a");

    @BeforeEach
    void loseTheNode() {
        world.deploy(database("db", 1).setNode("a"));
        world.declare("a", NodeState.LOST, true);
        world.runFor(Duration.ofMinutes(1));
    }

    @ParameterizedTest
    @EnumSource
    void itSucceedsIfTheReturnFollows(Need need) {
        String id = request(need);
        world.runFor(Duration.ofSeconds(3));

        world.declare("a", NodeState.ONLINE, false);

        assertThat(errorAtTheEnd(need, id)).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void theTimeThatTheOrchestratorIsAwayDoesNotCount(Need need) {
        String id = request(need);
        world.runFor(Duration.ofSeconds(1));
        world.restartOrchestrator(Duration.ofMinutes(1));
        world.runFor(Duration.ofSeconds(1));

        world.declare("a", NodeState.ONLINE, false);

        assertThat(errorAtTheEnd(need, id)).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void itFailsWithinSecondsIfNoneDoes(Need need) {
        var began = world.now();

        assertThat(errorAtTheEnd(need, request(need)).getCode()).isEqualTo(ErrorCode.NODE_LOST);
        assertThat(Duration.between(began, world.now())).isLessThan(Duration.ofSeconds(10));
    }

    private String request(Need need) {
        return switch (need) {
            case DEPLOYMENT ->
                world.submit(database("db", 1).setNode("a"), service("web", 1).setNode("a"));
            case RUN -> world.run("db", "psql");
        };
    }

    private Failure errorAtTheEnd(Need need, String id) {
        if (need == Need.DEPLOYMENT) {
            return world.end(id).getError();
        }
        world.runUntil(() -> world.observed.runs.containsKey(id)
                && world.observed.runs.get(id).getFinishedAt() != null);
        return world.observed.runs.get(id).getError();
    }
}
