package dev.slipway.gateway.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.slipway.model.PlanLimits;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class GatewaySettingsTest {

    @ParameterizedTest
    @CsvSource({
        "plan-size, 2MB, at most 1MB",
        "nesting, 1000, at most 256",
        "workloads, 0, at least 1",
        "open-streams, 0, at least 1",
        "requests-per-second, -1, at least 0"
    })
    void aLimitThatCannotWorkIsNamed(String name, String value, String rule) {
        assertThatException()
                .isThrownBy(() -> limits(name, value))
                .havingRootCause()
                .withMessageContainingAll("limits." + name, rule);
    }

    @Test
    void aRateOfZeroIsTaken() {
        assertThat(limits("requests-per-second", "0").requestsPerSecond()).isZero();
    }

    @Test
    void thePlanLimitsAreThoseThatValidateAssumes() {
        assertThat(limits("uploads", "1").ofPlans()).isEqualTo(PlanLimits.DEFAULT);
    }

    private static GatewaySettings.Limits limits(String name, String value) {
        return new Binder(new MapConfigurationPropertySource(Map.of("gateway.limits." + name, value)))
                .bindOrCreate("gateway", GatewaySettings.class)
                .limits();
    }
}
