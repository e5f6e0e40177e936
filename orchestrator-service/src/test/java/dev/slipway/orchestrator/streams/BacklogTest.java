package dev.slipway.orchestrator.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class BacklogTest {

    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    /** The broker's clock is an hour ahead. */
    private static final Instant BROKER = NOW.plusSeconds(3600);

    private final Backlog backlog = new Backlog();

    @Test
    void anEchoOvertakesEventsThatHaveWaitedMuchLongerForAsLongAsTheyKeepComing() {
        backlog.tookEvent(BROKER.minusSeconds(60), NOW);

        assertThat(backlog.isOvertakenBy(BROKER, NOW)).isTrue();
        assertThat(backlog.isOvertakenBy(BROKER.plusSeconds(10), NOW.plusSeconds(10)))
                .isFalse();
    }

    @Test
    void itOvertakesNoneThatWereTakenAsTheyCame() {
        backlog.tookEvent(BROKER, NOW);

        assertThat(backlog.isOvertakenBy(BROKER.plusSeconds(4), NOW.plusSeconds(4)))
                .isFalse();
    }
}
