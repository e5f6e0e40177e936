package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.Front;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.ProxyMode;
import dev.slipway.schemas.plan.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One document as the plan of several environments. */
class TailoringTest {
    private static final String SHOP = """
            workloads:
              web:
                command: [serve]
                env: {MODE: live, REGION: eu}
                ports: {http: {stable: 8080, hosts: [Bücher.Example.]}}
                replicas: 3
                update:
                  canary: {replicas: 1, traffic: 10%, approve: true}
              mailer: {command: [mail]}
            overrides:
              shop-staging:
                workloads:
                  web: {replicas: 1, env: {MODE: test}, ports: {http: {hosts: null}}}
                  mailer: null
            """;

    @Test
    void anEnvironmentWithoutOverridesGetsThePlanAsItStands() {
        Plan plan = Plans.valid(SHOP);
        Workload web = named("web", plan);

        assertThat(web.getReplicas()).isEqualTo(3);
        assertThat(web.getPorts().get("http").getFront())
                .isEqualTo(new Front(8080, List.of("xn--bcher-kva.example"), null, List.of(), ProxyMode.HTTP));
        assertThat(web.getUpdate().getCanary()).isEqualTo(new Canary(1, List.of(10), true, 0L));
        assertThat(Plans.valid(PlanWriter.toJson(plan).toString())).isEqualTo(plan);
    }

    @Test
    void mappingsAreMergedAndNullRemoves() {
        Plan plan = parse(SHOP, "shop-staging", Map.of()).value();

        assertThat(plan.getWorkloads()).singleElement().satisfies(web -> {
            assertThat(web.getReplicas()).isEqualTo(1);
            assertThat(web.getEnv()).isEqualTo(Map.of("MODE", "test", "REGION", "eu"));
            assertThat(web.getPorts().get("http").getFront().getHosts()).isEmpty();
        });
    }

    @Test
    void aFaultInAnOverrideHasTheLineOnWhichItWasWritten() {
        assertThat(parse(SHOP.replace("web: {replicas: 1,", "web: {replicas: few,"), "shop-staging", Map.of())
                        .faults())
                .extracting(Fault::line)
                .containsExactly(13);
    }

    @Test
    void aMistypedWorkloadInAnyOverrideIsOneFault() {
        for (String environment : List.of("shop", "shop-staging")) {
            assertThat(parse(SHOP.replace("web: {replicas: 1,", "wbe: {replicas: 1,"), environment, Map.of())
                            .faults())
                    .containsExactly(new Fault(
                            "overrides.shop-staging.workloads.wbe",
                            13,
                            "the plan has no workload named 'wbe'; did you mean 'web'?"));
        }
    }

    @Test
    void anOverrideHidesNoSlipInWhatItIsMergedOver() {
        assertThat(parse(SHOP.replace("{MODE: live, REGION: eu}", "REGION=eu"), "shop-staging", Map.of())
                        .faults())
                .extracting(Fault::path, Fault::line)
                .containsExactly(tuple("workloads.web.env", 4));
    }

    @Test
    void aNearMissOfAnOverrideAndAnUnusedVariableAreRemarkedOn() {
        assertThat(parse(SHOP, "shop-stagin", Map.of("TITEL", "x")).remarks())
                .containsExactlyInAnyOrder(
                        "The plan has overrides for shop-staging, and none for shop-stagin.",
                        "The variable TITEL is set, and the plan does not use it.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "a: b\n  c: d", "'\" }", "${var:OTHER}", "$1 \\"})
    void aValueStaysTextWhateverIsInIt(String value) {
        Parsed<Plan> parsed = parse("""
                workloads:
                  web:
                    command: [serve]
                    replicas: ${var:N}
                    env:
                      TITLE: ${var:TITLE}
                      HINT: $${var:TITLE}
                """, "shop", Map.of("TITLE", value, "N", "2"));

        assertThat(parsed.faults()).isEmpty();
        assertThat(named("web", parsed.value()).getEnv()).isEqualTo(Map.of("TITLE", value, "HINT", "${var:TITLE}"));
        assertThat(named("web", parsed.value()).getReplicas()).isEqualTo(2);
    }

    @Test
    void aVariableOfAnotherEnvironmentsOverrideNeedNotBeSet() {
        assertThat(Plans.parse(SHOP.replace("MODE: test", "MODE: '${var:MODE}'"))
                        .faults())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"${TITLE},1", "${ var:TITLE },1", "${PORT_HTTP},0", "${secret:key},0", "$TITLE,0"})
    void aReferenceThatNothingFillsInGetsARemark(String text, int remarks) {
        assertThat(Remarks.on(
                        Plans.valid("workloads: {web: {command: [a], ports: {http: {}}, env: {A: '" + text + "'}}}")))
                .hasSize(remarks);
    }

    @ParameterizedTest
    @CsvSource({"http,HTTP", "grpc,H2C", "pg,TCP"})
    void aPortsNameSuggestsWhatItSpeaks(String port, ProxyMode mode) {
        assertThat(Plans.web("command: [a], ports: {" + port + ": {stable: 81}}")
                        .getPorts()
                        .get(port)
                        .getFront()
                        .getProxy())
                .isEqualTo(mode);
    }

    private static Parsed<Plan> parse(String text, String environment, Map<String, String> variables) {
        return Plans.PARSER.plan(text.getBytes(UTF_8), Map.of(), new Tailoring(environment, variables));
    }

    private static Workload named(String name, Plan plan) {
        return plan.getWorkloads().stream()
                .filter(workload -> workload.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
