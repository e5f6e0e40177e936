package dev.slipway.schemas.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        0 3 * * *   | UTC           | 2026-01-01T03:00:00Z | 2026-01-02T03:00:00Z | 2026-01-03T03:00:00Z
        30 2 * * *  | Europe/Berlin | 2026-03-28T12:00:00Z | 2026-03-29T01:30:00Z | 2026-03-30T00:30:00Z
        30 2 * * *  | Europe/Berlin | 2026-10-24T12:00:00Z | 2026-10-25T00:30:00Z | 2026-10-26T01:30:00Z
        0,30 2 * * * | Europe/Berlin | 2026-03-28T12:00:00Z | 2026-03-29T01:00:00Z | 2026-03-29T01:30:00Z
        30 * * * *  | Europe/Berlin | 2026-10-25T00:00:00Z | 2026-10-25T00:30:00Z | 2026-10-25T01:30:00Z
        0 0 13 * 5  | UTC           | 2026-01-08T00:00:00Z | 2026-01-09T00:00:00Z | 2026-01-13T00:00:00Z
        0 0 29 2 *  | UTC           | 2026-01-01T00:00:00Z | 2028-02-29T00:00:00Z | 2032-02-29T00:00:00Z
        @weekly     | UTC           | 2026-01-01T00:00:00Z | 2026-01-04T00:00:00Z | 2026-01-11T00:00:00Z
        """)
    void firesAsCronDoesAlsoWhenSummerTimeBeginsAndEnds(
            String text, ZoneId zone, Instant from, Instant first, Instant second) {
        var cron = new Cron(text, zone);

        assertThat(cron.after(from)).contains(first);
        assertThat(cron.after(first)).contains(second);
    }
}
