package dev.slipway.node.report;

import static dev.slipway.node.Fixtures.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.Fixtures;
import dev.slipway.node.NodeSettings;
import dev.slipway.node.control.Publisher;
import dev.slipway.node.journal.DataFolder;
import dev.slipway.node.journal.GenerationId;
import dev.slipway.node.journal.Journal;
import dev.slipway.schemas.node.LogBatch;
import dev.slipway.schemas.status.Progress;
import dev.slipway.schemas.status.Stage;
import dev.slipway.schemas.status.StageEvent;
import dev.slipway.schemas.topic.Topic;
import dev.slipway.schemas.topic.Topics;
import dev.slipway.telemetry.Tracing;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReporterTest implements Publisher {

    private final List<StageEvent> delivered = new CopyOnWriteArrayList<>();
    private final AtomicInteger refused = new AtomicInteger();
    private final List<String> topics = new CopyOnWriteArrayList<>();
    private volatile boolean away;
    private volatile boolean logsAway;
    private Reporter reporter;
    private Status status;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        NodeSettings settings = Fixtures.settings(folder);
        try (var data = new DataFolder(settings)) {
            reporter = new Reporter(
                    settings, new Journal(data, settings, Clock.systemUTC()), this, Clock.systemUTC(), Tracing.off());
        }
        status = reporter.statusOf(new GenerationId("shop", "web", 0, 1), "d1");
        reporter.start(status::restate);
    }

    @AfterEach
    void stop() {
        reporter.stop();
    }

    @Override
    public <T extends SpecificRecord> CompletableFuture<Void> send(Topic<T> topic, String key, T value) {
        if (away || (logsAway && value instanceof LogBatch)) {
            refused.incrementAndGet();
            return CompletableFuture.failedFuture(new IOException("away"));
        }
        topics.add(topic.name());
        if (value instanceof StageEvent event) {
            delivered.add(event);
        }
        return CompletableFuture.completedFuture(null);
    }

    @Test
    void anOutageCostsUpdatesButNoStageAndEndsWithTheTrueState() {
        away = true;
        status.enter(Stage.DOWNLOADING, "", null, false);
        IntStream.range(0, 100).forEach(unused -> status.restate());
        status.enter(Stage.STARTING, "", null, false);
        status.enter(Stage.RUNNING, "", null, true);
        int before = refused.get();
        soon().until(() -> refused.get() > before + 1);

        away = false;

        soon().until(() -> delivered.size() >= 4);
        assertThat(delivered)
                .extracting(event -> event.getKind() + " " + event.getStage())
                .containsExactly("STAGE DOWNLOADING", "STAGE STARTING", "STAGE RUNNING", "UPDATE RUNNING");
        assertThat(delivered).extracting(StageEvent::getSequence).isSorted();
    }

    @Test
    void whatWaitsOfADisownedGenerationIsNeverSentAndARetirementGivesItAVoiceAgain() {
        away = true;
        status.enter(Stage.RUNNING, "", null, true);
        soon().until(() -> refused.get() > 0);
        status.disown();
        status.enter(Stage.STOPPING, "", null, false);
        status.reclaim();
        status.conclude(Stage.STOPPED, "", null, true);
        int before = refused.get();
        soon().until(() -> refused.get() > before + 1);

        away = false;

        soon().until(() -> !delivered.isEmpty());
        assertThat(delivered).extracting(StageEvent::getStage).containsOnly(Stage.STOPPED);
    }

    @Test
    void progressIsSampledAndTheLatestFiguresAreKept() {
        long began = System.nanoTime();
        status.enter(Stage.DOWNLOADING, "", null, false);
        for (long bytes = 1; bytes <= 10_000; bytes++) {
            status.progress(new Progress(bytes, null, 0L, null));
        }
        status.restate();
        long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds() + 1;

        reporter.stop();

        StageEvent last = delivered.get(delivered.size() - 1);
        assertThat(last.getProgress().getBytes()).isEqualTo(10_000);
        assertThat(last.getSequence()).isLessThanOrEqualTo(2 + 5 * seconds);
    }

    @Test
    void aGenerationIsEstablishedFromItsFirstRunningEventOn() {
        status.enter(Stage.HEALTH_CHECKING, "", null, false);
        status.enter(Stage.RUNNING, "", null, true);
        status.enter(Stage.STARTING, "", null, false);

        soon().until(() -> delivered.size() == 3);
        assertThat(delivered).extracting(StageEvent::getEstablished).containsExactly(false, true, true);
    }

    @Test
    void lastOutputGoesAheadOfItsEvent() {
        status.precedeNextStageWith(LogBatch.newBuilder().build());
        status.enter(Stage.STARTING, "", null, false);
        status.enter(Stage.RUNNING, "", null, true);

        soon().until(() -> delivered.size() == 2);
        assertThat(topics).containsExactly(Topics.LOGS.name(), Topics.STAGE_EVENTS.name(), Topics.STAGE_EVENTS.name());
    }

    @Test
    void lastOutputOutlastsAnOutageAndHoldsUpNoCaller() {
        away = true;
        status.precedeNextStageWith(LogBatch.newBuilder().build());
        status.enter(Stage.STARTING, "", null, false);
        soon().until(() -> refused.get() > 2);
        away = false;

        soon().untilAsserted(() -> assertThat(topics).containsOnlyOnce(Topics.LOGS.name()));
    }

    @Test
    void lastOutputThatIsRefusedHoldsBackNoEvent() {
        logsAway = true;
        status.precedeNextStageWith(LogBatch.newBuilder().build());
        status.enter(Stage.STARTING, "", null, false);

        soon().untilAsserted(() -> assertThat(delivered).hasSize(1));
    }

    @Test
    void aRestartIsNotCountedInAnEventThatStillHasTheOldMessage() {
        status.enter(Stage.RUNNING, "Running", null, true);
        status.amendWithNextStage(event -> event.setRestarts(1));
        status.restate();
        soon().until(() -> delivered.size() == 2);
        status.enter(Stage.STARTING, "It exited", null, false);

        soon().until(() -> delivered.size() == 3);
        assertThat(delivered).extracting(StageEvent::getRestarts).containsExactly(0, 0, 1);
    }

    @Test
    void aLongMessageIsCut() {
        status.enter(Stage.STARTING, "x".repeat(5000), null, false);

        soon().until(() -> !delivered.isEmpty());
        assertThat(delivered.get(0).getMessage()).hasSize(2000);
    }
}
