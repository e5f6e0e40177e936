package dev.slipway.model;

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
            Map<String, Field> changes = own.entries("{web: {replicas: 1}}");
            long strangers = changes.entrySet().stream()
                    .filter(change -> !isKnown(change.getKey(), change.getValue(), workloads))
                    .count();
            if (!changes.isEmpty() && strangers == 0 && override.getKey().equals(environment)) {
                result = merge(workloads, own.node());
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

    /** An override may add a workload, but then it says what that runs. */
    private static boolean isKnown(String name, Field change, Field workloads) {
        boolean whole = change.node() instanceof Node.Mapping fields
                && (fields.entries().containsKey("command") || fields.entries().containsKey("artifact"));
        if (!whole
                && workloads.node() instanceof Node.Mapping known
                && !known.entries().containsKey(name)) {
            change.fault("the plan has no workload named " + Excerpts.quoted(name)
                    + Suggestions.hint(name, List.copyOf(known.entries().keySet())));
            return false;
        }
        return true;
    }

    /** Each part keeps its own line, so a fault points at where it was written. */
    private static Node merge(Field field, Node override) {
        Node base = field.node();
        if (!(override instanceof Node.Mapping changes)) {
            return override;
        } else if (!(base instanceof Node.Mapping) && !field.isBlank()) {
            // It would otherwise be replaced unread.
            field.findings().add(new Fault(field.path(), base.line(), "expected a mapping, as its override has"));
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
                            merge(
                                    new Field(Findings.child(field.path(), key), before.value(), field.findings()),
                                    change.value()));
                }));
        return new Node.Mapping(base.line(), entries);
    }
}
