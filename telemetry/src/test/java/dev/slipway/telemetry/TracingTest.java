package dev.slipway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class TracingTest {

    private static final String CONTEXT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    @Test
    void aServiceThatTracesNothingStillPassesAContextOn() {
        assertThat(Tracing.traceParentOf(Tracing.off().span("POST", CONTEXT).startSpan()))
                .isEqualTo(CONTEXT);
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = {"", "garbage", "00-00000000000000000000000000000000-b7ad6b7169203331-01", CONTEXT + "\n"})
    void aMalformedContextGoesNoFurther(String traceParent) {
        assertThat(Tracing.traceParentOf(Tracing.off().span("POST", traceParent).startSpan()))
                .isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"http://127.0.0.1:4318", "http://127.0.0.1:4318/", "http://127.0.0.1:4318/v1/traces"})
    void aCollectorIsNamedWithOrWithoutItsPath(String endpoint) {
        assertThat(new TracingSettings(endpoint, Map.of(), 1).url()).isEqualTo("http://127.0.0.1:4318/v1/traces");
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1:4318", "grpc://127.0.0.1", "http://", "http://user:secret@127.0.0.1"})
    void anEndpointThatCannotWorkIsRefusedByName(String endpoint) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new TracingSettings(endpoint, Map.of(), 1))
                .withMessageContaining("slipway.tracing.endpoint")
                .withMessageNotContaining("secret");
    }
}
