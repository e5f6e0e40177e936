package dev.slipway.node.driver;

import static dev.slipway.node.Fixtures.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.node.Fixtures;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What every driver must do. A driver's test extends this and says how to make three small workloads of its type. */
public abstract class DriverContract extends DriverCase {

    /** Prints "ready", then answers HTTP on its port {@code http}, and ends when it is asked to. */
    protected abstract Workload.Builder service() throws IOException;

    /** Prints "ready" and ignores being asked to end. */
    protected abstract Workload.Builder stubborn() throws IOException;

    /** Prints "done" and ends successfully. */
    protected abstract Workload.Builder brief() throws IOException;

    @Test
    void aServiceOutlivesItsWorkerAndIsAdoptedAndStopped() throws Exception {
        Workload service = service().build();
        Execution first = run(service);
        soon().until(() -> probe(service, first).fault().isEmpty());
        assertThat(stages).endsWith(Stage.STARTING);

        restartWorker();
        Execution adopted = driver.adopt(workspace).orElseThrow();

        assertThat(adopted.awaitExit(Duration.ZERO)).isEmpty();
        assertThat(probe(service, adopted).fault()).isEmpty();
        assertThat(output()).containsOnlyOnce("ready");

        adopted.stop(LONG);

        assertThat(probe(service, adopted).fault()).isPresent();
        assertThat(driver.adopt(workspace)).isEmpty();
        assertThat(Fixtures.processesWith(workspace.id().toString())).isEmpty();
    }

    @Test
    void anExitIsKnownAlsoToAWorkerThatWasAway() throws Exception {
        assertThat(run(brief().build()).awaitExit(LONG)).get().matches(Exit::succeeded);

        restartWorker();

        assertThat(driver.adopt(workspace).orElseThrow().awaitExit(Duration.ZERO))
                .get()
                .matches(Exit::succeeded);
        assertThat(driver.adopt(workspace).orElseThrow().endedAt()).isPresent();
    }

    @Test
    void aServiceWhoseFolderHasGoneIsFoundStoppedAndPreparedAgain() throws Exception {
        Workload service = service().build();
        Execution first = run(service);
        soon().until(() -> probe(service, first).fault().isEmpty());
        assertThat(driver.isPrepared(workspace)).isTrue();

        DataFolder.deleteTree(Files.move(workspace.folder(), data.resolve("deleted")));
        restartWorker();
        driver.recover(workspace);

        assertThat(driver.isPrepared(workspace)).isFalse();
        Execution adopted = driver.adopt(workspace).orElseThrow();
        assertThat(adopted.awaitExit(Duration.ZERO)).isEmpty();
        adopted.stop(Duration.ZERO);
        assertThat(Fixtures.processesWith(workspace.id().toString())).isEmpty();
        driver.remove(workspace);
        DataFolder.deleteTree(workspace.folder());
        Execution second = run(service);
        soon().until(() -> probe(service, second).fault().isEmpty());
    }

    @Test
    void aRestartNeedsNoNewPreparationAndAddsToTheOutput() throws Exception {
        Workload brief = brief().build();
        Execution first = run(brief);
        assertThat(first.awaitExit(LONG)).isPresent();
        first.stop(LONG);

        assertThat(start(brief, Map.of()).awaitExit(LONG)).get().matches(Exit::succeeded);
        assertThat(output().lines()).filteredOn(line -> line.contains("done")).hasSize(2);
    }

    @Test
    void whatIgnoresTheRequestToEndIsKilledAndStoppingAgainIsHarmless() throws Exception {
        Execution execution = run(stubborn().build());
        awaitOutput("ready");

        execution.stop(Duration.ofMillis(100));
        execution.stop(Duration.ofMillis(100));

        assertThat(execution.awaitExit(LONG)).isPresent();
        assertThat(Fixtures.processesWith(workspace.id().toString())).isEmpty();
    }

    @Test
    void waitingForAnExitCanBeCancelledAndLeavesTheWorkloadRunning() throws Exception {
        Execution execution = run(stubborn().build());

        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> execution.awaitExit(LONG)).isInstanceOf(InterruptedException.class);
        assertThat(execution.awaitExit(Duration.ZERO)).isEmpty();
    }

    @Test
    void preparingStartsNothingAndWhatNeverRanCanBeRemoved() throws Exception {
        driver.remove(workspace);
        prepare(brief().build());

        assertThat(driver.adopt(workspace)).isEmpty();
        assertThat(stages).doesNotContain(Stage.STARTING);
        assertThat(output()).isEmpty();
    }
}
