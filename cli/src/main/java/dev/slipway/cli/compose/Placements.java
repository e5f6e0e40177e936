package dev.slipway.cli.compose;

import dev.slipway.cli.document.Label;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many of a service there are, where, with how much, and how they are replaced. */
final class Placements {

    private static final Pattern CONSTRAINT = Pattern.compile("node\\.(?:labels\\.(\\S+?)|hostname)\\s*==\\s*(\\S+)");
    private static final Pattern CORES = Pattern.compile("\\d*\\.?\\d+");

    private Placements() {}

    static int replicasOf(Setting service) {
        Optional<Setting> scale = service.get("scale");
        return service.get("deploy", "replicas")
                .or(() -> scale)
                .map(Amounts::count)
                .orElse(1);
    }

    static void write(Service service) {
        Setting keys = service.keys;
        if (keys.get("deploy", "mode")
                .filter(mode -> mode.matching(Pattern.compile("global|replicated"), "global or replicated")
                        .group()
                        .equals("global"))
                .isPresent()) {
            service.put("replicas", "all");
        } else if (replicasOf(keys) != 1) {
            service.put("replicas", replicasOf(keys));
        }
        Optional<Setting> limits = keys.get("deploy", "resources").flatMap(resources -> resources.get("limits"));
        Map<String, Object> resources = new LinkedHashMap<>();
        limits.flatMap(found -> found.get("cpus"))
                .or(() -> keys.get("cpus"))
                .map(cores -> new BigDecimal(
                        cores.matching(CORES, "a number of cores").group()))
                .filter(cores -> cores.signum() > 0)
                .ifPresent(cores -> resources.put("cpu", cores.doubleValue()));
        limits.flatMap(found -> found.get("memory"))
                .or(() -> keys.get("mem_limit"))
                .flatMap(Amounts::size)
                .ifPresent(size -> resources.put("memory", size));
        service.put("resources", resources);
        Map<String, String> labels = new LinkedHashMap<>();
        for (Setting constraint : keys.get("deploy", "placement")
                .map(placement -> placement.items("constraints"))
                .orElse(List.of())) {
            Matcher parts = CONSTRAINT.matcher(constraint.text().strip());
            if (!parts.matches()) {
                constraint.leaveOut("only node.labels.NAME == VALUE and node.hostname == NODE have an equivalent");
            } else if (parts.group(1) == null) {
                service.put("node", Label.of(parts.group(2)));
                constraint.remark("is taken for the node " + Label.of(parts.group(2)) + " of 'slipway nodes'");
            } else {
                labels.put(parts.group(1), parts.group(2));
            }
        }
        service.put("nodeLabels", labels);
        Map<String, Object> update = new LinkedHashMap<>();
        keys.get("deploy", "update_config").ifPresent(config -> {
            config.get("parallelism")
                    .map(Amounts::count)
                    .ifPresent(batch -> update.put("batch", batch == 0 ? replicasOf(keys) : batch));
            config.get("monitor").ifPresent(settle -> update.put("settle", Amounts.spell(Amounts.duration(settle))));
        });
        service.put("update", update);
    }
}
