package dev.slipway.cli.document;

import dev.slipway.cli.api.Json;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Writes a plan from the gateway as YAML that can be saved and deployed again. */
public final class PlanText {

    private PlanText() {}

    public static String of(String environment, Json plan) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setSplitLines(false);
        return new Yaml(options)
                .dump(Json.object()
                        .with("environment", environment)
                        .with("workloads", plan.get("workloads").unwrap())
                        .unwrap());
    }
}
