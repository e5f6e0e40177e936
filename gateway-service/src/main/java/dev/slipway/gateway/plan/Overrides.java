package dev.slipway.gateway.plan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays one environment's {@code overrides} over a plan's workloads. Mappings are merged, null removes a key, and all else is replaced. */
final class Overrides {
    private Overrides() {}

    static Field apply(Field workloads, Field overrides, String environment) {
        Map<String, Field> all = overrides.entries("{shop-staging: {workloads: {web: {replicas: 1}}}}");
        Node result = workloads.node();
        for (Map.Entry<String, Field> override : all.entrySet()) {
            if (!Names.isDnsLabel(override.getKey())) {
                override.getValue().fault(Names.notADnsLabel(override.getKey()));
            }
            Field own = override.getValue()
                    .section("{workloads: {web: {replicas: 1}}}", List.of("workloads"))
                    .getOrBlank("workloads");
            if (!own.entries("{web: {replicas: 1}}").isEmpty()
                    && override.getKey().equals(environment)) {
                result = merge(result, own.node());
            }
        }
        if (!all.containsKey(environment)) {
            Suggestions.nearest(environment, List.copyOf(all.keySet()))
                    .ifPresent(nearest -> overrides
                            .findings()
                            .remark("The plan has overrides for " + nearest + ", and none for " + environment + "."));
        }
        return new Field(workloads.path(), result, workloads.findings());
    }

    /** Each part keeps its own line, so a fault points at where it was written. */
    private static Node merge(Node base, Node override) {
        if (!(override instanceof Node.Mapping changes)) {
            return override;
        }
        Map<String, Node.Entry> entries =
                new LinkedHashMap<>(base instanceof Node.Mapping mapping ? mapping.entries() : Map.of());
        changes.entries()
                .forEach((key, change) -> entries.compute(key, (same, before) -> {
                    if (before == null) {
                        return change;
                    } else if (change.value() instanceof Node.Scalar scalar && scalar.blank()) {
                        return null;
                    }
                    return new Node.Entry(
                            change.value() instanceof Node.Mapping ? before.line() : change.line(),
                            merge(before.value(), change.value()));
                }));
        return new Node.Mapping(base.line(), entries);
    }
}
