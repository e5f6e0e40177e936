package dev.slipway.orchestrator.controller;

import static dev.slipway.orchestrator.simulation.Workloads.service;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.simulation.World;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.status.StageEventKind;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Which events count. */
class ReportsTest {

    private final World world = new World(1, "a");
    private final String id = world.submit(service("web", 1));

    @Test
    void notOneAboutAnotherInstanceWithTheSameNumber() {
        report(Stage.RUNNING, event -> event.setWorkload("db"));
        report(Stage.RUNNING, event -> event.setReplica(1));
        report(Stage.RUNNING, event -> event.setNode("b"));

        assertThat(stage()).isEqualTo(Stage.QUEUED);
    }

    @Test
    void anEarlierIncarnationOnlyIfTheNodeHasANewDataFolder() {
        report(Stage.DOWNLOADING, event -> event.setWorkerId("old").setIncarnation(9));

        report(Stage.UNPACKING, event -> event.setWorkerId("old").setIncarnation(8));
        assertThat(stage()).isEqualTo(Stage.DOWNLOADING);

        report(Stage.UNPACKING, event -> event.setWorkerId("new").setIncarnation(8));
        assertThat(stage()).isEqualTo(Stage.UNPACKING);
    }

    private void report(Stage stage, UnaryOperator<StageEvent.Builder> change) {
        StageEvent.Builder event = StageEvent.newBuilder()
                .setKind(StageEventKind.STAGE)
                .setEnvironment(World.ENVIRONMENT)
                .setWorkload("web")
                .setNode("a")
                .setGeneration(1)
                .setStage(stage);
        world.deliver(change.apply(event).build());
        world.skip(Duration.ofSeconds(1));
    }

    private Stage stage() {
        return world.deployment(id).getInstances().get(0).getStage();
    }
}
