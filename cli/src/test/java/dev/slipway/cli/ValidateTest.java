package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidateTest {

    private static final String WITH_OVERRIDES = """
            workloads:
              web:
                command: [app]
            overrides:
              staging:
                workloads: {web: {replicas: many}}
              live:
                workloads: {web: {env: {TAG: "${var:TAG}"}}}
            """;

    @TempDir
    Path folder;

    @AutoClose
    private ScriptedGateway gateway;

    @BeforeEach
    void start() throws IOException {
        gateway = new ScriptedGateway();
    }

    @Test
    void aPlanWhosePathsAreNotBuiltYetIsValidAndNoGatewayIsAsked() throws IOException {
        String plan = write("shop.yaml", """
                workloads:
                  web: {artifact: {path: target/shop.jar, sha256: %s}}
                  api: {type: container, artifact: {build: {path: api, dockerfile: docker/api}}}
                """.formatted("ab".repeat(32)));

        assertThat(gateway.run("validate", plan)).isEqualTo(new ScriptedGateway.Result(0, plan + " is valid\n", ""));
        assertThat(gateway.requests).isEmpty();
    }

    @Test
    void eachFileIsCheckedAndEachFaultHasItsLine() throws IOException {
        String faulty = write("a.yaml", "\uFEFFworkloads:\r\n  web:\r\n    command: [app]\r\n    helth: {}\r\n");
        String broken = write("b.yaml", "workloads:\n  web: [\n");
        String sound = write("My Plan.json", "{\"workloads\": {\"web\": {\"command\": [\"app\"]}}}");

        var result = gateway.run("validate", faulty, broken, folder + "/none.yaml", sound);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .isEqualTo(faulty
                                        + ":4: workloads.web.helth: unknown key 'helth'; did you mean 'health'?"),
                        line -> assertThat(line).startsWith(broken + ":"),
                        line -> assertThat(line).endsWith("there is no such file"),
                        line -> assertThat(line).isEqualTo(sound + " is valid"));
    }

    @Test
    void eachEnvironmentWithOverridesIsCheckedUnlessOneIsNamed() throws IOException {
        String plan = write("shop.yaml", WITH_OVERRIDES);

        assertThat(gateway.run("validate", plan).out().lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .startsWith(plan + ":6: workloads.web.replicas: ")
                                .endsWith(" (in staging)"),
                        line -> assertThat(line)
                                .contains(":8: ", "--var TAG=VALUE")
                                .endsWith(" (in live)"));
        assertThat(gateway.run("validate", plan, "-e", "live", "--var", "TAG=1").code())
                .isZero();
        assertThat(gateway.run("validate", plan, "-e", "live", "--var-file", write("live.env", "TAG=1\r\n"))
                        .code())
                .isZero();
    }

    @Test
    void onlyAVariableThatNoEnvironmentUsesGetsAWarning() throws IOException {
        String plan = write("shop.yaml", WITH_OVERRIDES.replace("many", "2"));

        var result = gateway.run("validate", plan, "--var", "TAG=1", "--var", "SPARE=2");

        assertThat(result.code()).isZero();
        assertThat(result.out()).isEqualTo(plan + " is valid for shop, live, staging\n");
        assertThat(result.err()).contains("warning: The variable SPARE").doesNotContain("TAG");
    }

    @Test
    void jsonIsOneDocumentWithTheFaultsAsTheApiHasThem() throws IOException {
        var result = gateway.run("validate", write("shop.yaml", WITH_OVERRIDES), "--json", "--var", "TAG=1");

        Json answer = Json.tryParse(result.out().getBytes(UTF_8)).orElseThrow();
        assertThat(result.code()).isEqualTo(1);
        assertThat(answer.text("valid")).isEqualTo("false");
        assertThat(answer.list("plans").get(0).list("errors")).singleElement().satisfies(fault -> {
            assertThat(fault.number("line")).isEqualTo(6);
            assertThat(fault.text("path")).isEqualTo("workloads.web.replicas");
            assertThat(fault.texts("environments")).containsExactly("staging");
        });
    }

    @Test
    void theGatewaysDefaultLimitsHold() throws IOException {
        String large = write("large.yaml", "#".repeat(1 << 20) + "\nworkloads: {web: {command: [app]}}");
        String many =
                write("many.yaml", "workloads: {a: {command: [a], replicas: 3000}, b: {command: [b], replicas: 3000}}");

        assertThat(gateway.run("validate", large, many).out())
                .contains("over the limit of 1048576 bytes", "over the limit of 5000");
    }

    @ParameterizedTest
    @CsvSource({"-e, Shop, 2, lower-case", "--login, prod, 2, unknown option", "--var, a-b=1, 1, variable's name"})
    void aBadOptionIsRefused(String option, String value, int code, String message) throws IOException {
        var result = gateway.run("validate", write("shop.yaml", WITH_OVERRIDES), option, value);

        assertThat(result.code()).isEqualTo(code);
        assertThat(result.err()).contains(message);
    }

    private String write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }
}
