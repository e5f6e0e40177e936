package dev.slipway.orchestrator.streams;

import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.REPLACE_THREAD;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.junit.jupiter.api.Test;

class ThreadFailuresTest {

    private Instant now = Instant.EPOCH;
    private final ThreadFailures failures = new ThreadFailures(() -> now);

    @Test
    void aFailureNowAndThenOnlyCostsAThread() {
        assertThat(fail(30, Duration.ofMinutes(2))).containsOnly(REPLACE_THREAD);
    }

    @Test
    void theTenthFailureInAQuarterOfAnHourEndsTheClient() {
        assertThat(fail(10, Duration.ofMinutes(1))).endsWith(REPLACE_THREAD, SHUTDOWN_CLIENT);
    }

    private List<StreamThreadExceptionResponse> fail(int times, Duration apart) {
        List<StreamThreadExceptionResponse> responses = new ArrayList<>();
        for (int i = 0; i < times; i++) {
            now = now.plus(apart);
            responses.add(failures.handle(new IllegalStateException("the disk is full")));
        }
        return responses;
    }
}
