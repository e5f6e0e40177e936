package dev.slipway.node.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;

class PositionFreshnessTest {

    private Instant now = Instant.EPOCH;
    private boolean cutOff;
    private int probes;
    private final PositionFreshness freshness = new PositionFreshness(() -> now, () -> {
        probes++;
        if (cutOff) {
            throw new TimeoutException();
        }
    });

    @Test
    void aQuietTopicCostsAProbeAnHourAndShortOutagesDoNotAddUp() {
        for (int hours = 0; hours < 100; hours += 10) {
            cutOff = !cutOff;
            assertThat(staysRecentFor(10)).isTrue();
        }
        assertThat(probes).isBetween(90, 100);
    }

    @Test
    void halfADayWithoutAnAnswerIsTooLong() {
        cutOff = true;
        assertThat(staysRecentFor(13)).isFalse();
    }

    @Test
    void soIsHalfADayAsleep() {
        now = now.plus(Duration.ofHours(13));
        assertThat(freshness.isRecent()).isFalse();
    }

    private boolean staysRecentFor(int hours) {
        return IntStream.range(0, hours * 60).allMatch(minute -> {
            now = now.plusSeconds(60);
            return freshness.isRecent();
        });
    }
}
