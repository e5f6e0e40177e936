package dev.slipway.cli.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class PlanTextTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "010",
                "1.10",
                "null",
                "~",
                "",
                " a ",
                "${PORT_HTTP}",
                "a: b",
                "<<",
                "two\n\tlines\n\n",
                "a\r\nb",
                "\033[2J",
                "\u0085",
                "\u202E",
                "Grüße"
            })
    void whatIsPrintedReadsBackAsTheSamePlan(String value) {
        Json plan = Json.object().with("workloads", Map.of("web", Map.of("env", Map.of("A", value))));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(bytes);

        new Terminal(out, out, Map.of(), Optional::empty).printVerbatim(PlanText.of("shop", plan));

        assertThat(new Load(LoadSettings.builder().build()).loadFromString(bytes.toString(UTF_8)))
                .isEqualTo(plan.with("environment", "shop").unwrap());
    }
}
