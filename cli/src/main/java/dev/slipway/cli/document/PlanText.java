package dev.slipway.cli.document;

import dev.slipway.cli.api.Json;
import dev.slipway.cli.terminal.Terminal;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.NonPrintableStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Writes a plan from the gateway as YAML that can be saved and deployed again. */
public final class PlanText {

    private PlanText() {}

    public static String of(String environment, Json plan) {
        return of(Json.object()
                .with("environment", environment)
                .with("workloads", plan.get("workloads").unwrap()));
    }

    /** Any other document, such as a template for Heat. */
    public static String of(Json document) {
        String yaml = yamlOf(document);
        // YAML leaves a few characters unescaped that we never print. JSON is a plan too, and escapes them.
        return Terminal.printsUnchanged(yaml) ? yaml : document.toIndentedText();
    }

    /** For a file. It is never JSON, so other lines may be put before it. */
    public static String yamlOf(Json document) {
        DumpSettings settings = DumpSettings.builder()
                .setSchema(new CoreSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .setNonPrintableStyle(NonPrintableStyle.ESCAPE)
                .setIndicatorIndent(2)
                .setIndentWithIndicator(true)
                .setSplitLines(false)
                .build();
        return new Dump(settings).dumpToString(document.unwrap());
    }
}
