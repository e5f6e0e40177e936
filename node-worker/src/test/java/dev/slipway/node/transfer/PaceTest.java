package dev.slipway.node.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PaceTest extends TransferFixture {
    @ParameterizedTest
    @CsvSource({
        "2MB, 2097152",
        "2MiB/s, 2097152",
        "500kB/s, 512000",
        "1.5M, 1572864",
        "10Mbit, 1250000",
        "10 Mbit/s, 1250000",
        "10Mbps, 1250000",
        "200KBps, 204800",
        "64kbit, 8000"
    })
    void aRateIsReadAsPeopleWriteIt(String written, long bytesPerSecond) {
        assertThat(new Pace(written).bytesPerSecond()).isEqualTo(bytesPerSecond);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fast", "10", "0MB", "-1MB", "1KB", "10Mb", "10Mb/s"})
    void oneThatIsUnclearOrTooLowIsRefused(String written) {
        assertThatThrownBy(() -> new Pace(written)).hasMessageContainingAll("slipway.node.transfer.rate", written);
    }

    /** A lower bound on the time, which no slow machine can break. */
    @Test
    void allDownloadsTogetherKeepToIt() throws Exception {
        settings.put("rate", "512KB");
        Hub one = hub(256 * KIB);
        Hub other = hub(256 * KIB);
        node();
        long began = System.nanoTime();

        Fetching first = fetch(pinned(one));
        fetch(pinned(other)).gives(other.content);
        first.gives(one.content);

        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(900));
    }
}
