package dev.slipway.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Deployment;
import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Line;
import dev.slipway.cli.terminal.Size;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BoardTest {

    private static final Json HALFWAY = Json.object()
            .with("bytes", 60L << 20)
            .with("totalBytes", 120L << 20)
            .with("bytesPerSecond", 4L << 20)
            .with("etaSeconds", 15);

    @Test
    void eightyColumnsHoldTheStageBarSpeedAndTimeLeft() {
        assertThat(draw(
                        80,
                        24,
                        List.of(
                                instance("web", 0, "DOWNLOADING").with("progress", HALFWAY),
                                instance("db", 0, "RUNNING").with("role", "KEPT"))))
                .containsExactly(
                        "Deploying shop  41%  1m05s",
                        "  web/0  edge-1  DOWNLOADING      ####----  60.0/120 MiB  4.0 MiB/s    15s left",
                        "  db/0   edge-1  RUNNING          unchanged");
    }

    @Test
    void instancesThatNeedAttentionStayWhenRowsRunOut() {
        List<Json> instances = IntStream.range(0, 50)
                .mapToObj(i ->
                        instance("web", i, i == 40 ? "FAILED" : i == 30 ? "STARTING" : i < 20 ? "RUNNING" : "WAITING"))
                .toList();

        assertThat(draw(80, 5, instances))
                .containsExactly(
                        "Deploying shop  41%  1m05s",
                        "  web/40  edge-1  FAILED",
                        "  web/30  edge-1  STARTING",
                        "  and 48 more: 28 WAITING, 20 RUNNING");
    }

    @Test
    void noFrameIsWiderOrTallerThanItsTerminal() {
        List<Json> instances = List.of(
                instance("a".repeat(63), 4_999, "DOWNLOADING").with("progress", HALFWAY),
                instance("web", 0, "DOWNLOADING").with("progress", Json.object().with("bytes", Long.MAX_VALUE)),
                instance("web", 1, "SETTING_UP_NETWORK").with("message", "待機中\n".repeat(40)));
        for (int columns = 2; columns < 160; columns++) {
            for (int rows = 2; rows < 7; rows++) {
                List<Line> frame = frame(columns, rows, instances);

                assertThat(frame).hasSizeLessThan(rows);
                assertThat(frame.stream().mapToInt(Line::width).max().orElseThrow())
                        .isLessThan(columns);
            }
        }
    }

    private static Json instance(String workload, int replica, String stage) {
        return Json.object()
                .with("workload", workload)
                .with("replica", replica)
                .with("node", "edge-1")
                .with("stage", stage);
    }

    private static List<String> draw(int columns, int rows, List<Json> instances) {
        return frame(columns, rows, instances).stream().map(Line::toString).toList();
    }

    private static List<Line> frame(int columns, int rows, List<Json> instances) {
        Json deployment = Json.object()
                .with("environment", "shop")
                .with("state", "RUNNING")
                .with("percent", 41)
                .with("instances", instances);
        Json received =
                Json.tryParse(deployment.toCompactText().getBytes(UTF_8)).orElseThrow();
        return new Board(new Size(columns, rows), false)
                .draw(new Deployment(received), List.of(), Duration.ofSeconds(65));
    }
}
