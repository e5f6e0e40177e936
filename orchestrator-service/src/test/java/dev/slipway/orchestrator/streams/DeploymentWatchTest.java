package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.orchestrator.engine.Input;
import dev.slipway.orchestrator.environment.Report;
import dev.slipway.orchestrator.projection.DeploymentLog;
import dev.slipway.orchestrator.state.Decision;
import dev.slipway.orchestrator.state.Message;
import dev.slipway.orchestrator.store.AvroMapping;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.wire.AvroBytes;
import dev.slipway.telemetry.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DeploymentWatchTest {

    private final MeterRegistry registry = new SimpleMeterRegistry();

    /** Stages are measured without a look at the store. */
    private final DeploymentWatch watch = new Observer(registry, Tracing.off()).watch(null);

    @Test
    void aStageLastsFromItsFirstEventToTheNextStageOfItsGeneration() {
        reach(1, Stage.DOWNLOADING, 10);
        reach(2, Stage.DOWNLOADING, 11);
        reach(1, Stage.DOWNLOADING, 12);
        reach(1, Stage.UNPACKING, 17);

        assertThat(timer(Stage.DOWNLOADING).count()).isEqualTo(1);
        assertThat(timer(Stage.DOWNLOADING).totalTime(TimeUnit.SECONDS)).isEqualTo(7);
        assertThat(timer(Stage.UNPACKING).count()).isZero();
    }

    @Test
    void aNodesAbsurdClockDoesNotStopTheTask() {
        reach(1, Stage.DOWNLOADING, 10);
        reach(1, Stage.UNPACKING, Long.MAX_VALUE / 1000);
        reach(1, Stage.STARTING, 20);
        reach(1, Stage.RUNNING, 23);

        assertThat(timer(Stage.STARTING).totalTime(TimeUnit.SECONDS)).isEqualTo(3);
    }

    private void reach(long generation, Stage stage, long second) {
        AvroBytes.trustGeneratedClasses();
        StageEvent event = StageEvent.newBuilder()
                .setGeneration(generation)
                .setStage(stage)
                .setTime(Instant.ofEpochSecond(second))
                .build();
        Report report = AvroMapping.fromAvro(Report.class, event);
        var told = new DeploymentLog.Event(
                "d1",
                1,
                Instant.EPOCH,
                new DeploymentLog.Subject(null, null, null, generation, report.stage(), null),
                "");
        watch.observe(
                new Input.Reported(report, false),
                new Decision(List.of(), List.of(new Message(Message.Kind.EVENT, "shop", "d1/1", told))));
    }

    private Timer timer(Stage stage) {
        return registry.get("slipway.stage.duration").tag("stage", stage.name()).timer();
    }
}
