package dev.slipway.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.Workload;
import java.util.Map;

/** Shorthand for parsing in tests. */
final class Plans {

    static final String DIGEST = "0123456789".repeat(6) + "0e12";
    static final PlanParser PARSER = new PlanParser(PlanLimits.DEFAULT);

    static final Tailoring AS_WRITTEN = new Tailoring("shop", Map.of());

    private Plans() {}

    static Parsed<Plan> parse(String text) {
        return PARSER.plan(text.getBytes(UTF_8), Map.of(), Plans.AS_WRITTEN);
    }

    static Plan valid(String text) {
        Parsed<Plan> parsed = parse(text);
        assertThat(parsed.faults()).as(text).isEmpty();
        return parsed.value();
    }

    /** A workload named web, from its fields as they would stand between braces. */
    static Workload web(String fields) {
        return valid("workloads: {web: {" + fields + "}}").getWorkloads().get(0);
    }
}
