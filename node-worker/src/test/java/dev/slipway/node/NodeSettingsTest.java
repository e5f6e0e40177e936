package dev.slipway.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeSettingsTest {

    @ParameterizedTest
    @CsvSource({"256Mi, 268435456", "256MiB, 268435456", "256M, 256000000", "1.5 gb, 1500000000", "4096, 4096"})
    void sizesReadAsInPlans(String typed, long bytes) {
        assertThat(Fixtures.settings(Path.of("data"), "capacity.memory", typed)
                        .capacity()
                        .memoryBytes())
                .hasValue(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "id, Edge_1",
        "id, ''",
        "capacity.memory, lots",
        "capacity.cpu, -1",
        "max-preparations, 0",
        "heartbeat-interval, 0s"
    })
    void aBadValueIsRefusedByName(String name, String value) {
        assertThatThrownBy(() -> Fixtures.settings(Path.of("data"), name, value))
                .rootCause()
                .hasMessageContaining("slipway.node." + name);
    }
}
