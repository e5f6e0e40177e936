package dev.slipway.standalone;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a node tells the orchestrator about itself. */
final class NodeOptions {

    @Option(names = "--label", paramLabel = "KEY=VALUE", description = "A label for a plan's nodeLabels. Repeatable.")
    Map<String, String> labels = new LinkedHashMap<>();

    @Option(names = "--cpu", paramLabel = "CORES", description = "The cores to offer. Default: the machine's.")
    @Nullable
    Double cpu;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "The memory to offer, such as 4Gi. Default: the machine's.")
    @Nullable
    String memory;

    Settings settings() {
        Settings settings =
                Settings.NONE.with("slipway.node.capacity.cpu", cpu).with("slipway.node.capacity.memory", memory);
        for (Map.Entry<String, String> label : labels.entrySet()) {
            // Without the brackets, Spring would drop characters such as the slash from the key.
            settings = settings.with("slipway.node.labels[" + label.getKey() + "]", label.getValue());
        }
        return settings;
    }
}
