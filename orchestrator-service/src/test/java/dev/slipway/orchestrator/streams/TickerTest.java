package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TickerTest {

    private static final Instant OWN = Instant.parse("2030-01-01T00:00:00Z");
    private static final Instant BROKER = OWN.minus(Duration.ofDays(1));

    private final Ticker ticker = new Ticker(Duration.ofSeconds(2), OWN);

    @BeforeEach
    void takeTheFirstRecord() {
        assertThat(secondsPassed(0, 0)).isZero();
    }

    @Test
    void timePassesInStepsOfAtLeastTheInterval() {
        assertThat(secondsPassed(1, 1)).isZero();
        assertThat(secondsPassed(5, 5)).isEqualTo(5);
        assertThat(secondsPassed(6, 6)).isZero();
    }

    @Test
    void aTaskThatFallsBehindCountsOnlyWhatItHasRead() {
        assertThat(secondsPassed(1, 60)).isEqualTo(1);
    }

    @Test
    void aTaskThatCatchesUpDoesNotCountTheTimeThatItWasAway() {
        assertThat(secondsPassed(300, 1)).isZero();
        assertThat(secondsPassed(600, 2)).isEqualTo(2);
    }

    @Test
    void timeGoesOnAfterEitherClockHasSteppedBack() {
        assertThat(secondsPassed(-100, 3)).isZero();
        assertThat(secondsPassed(-97, 6)).isEqualTo(3);
        assertThat(secondsPassed(-94, -100)).isZero();
        assertThat(secondsPassed(-91, -97)).isEqualTo(3);
    }

    private long secondsPassed(int appended, int now) {
        return ticker.took(BROKER.plusSeconds(appended), OWN.plusSeconds(now))
                .orElse(Duration.ZERO)
                .toSeconds();
    }
}
