package dev.slipway.model;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Fills in {@code ${var:NAME}}. That is done after parsing, so a value stays text whatever is in it. */
final class VariableFiller {
    private final Map<String, String> values;
    private final Findings findings;
    private final int maxBytes;
    private final Set<String> used = new HashSet<>();
    private long added;

    private VariableFiller(Map<String, String> values, Findings findings, int maxBytes) {
        this.values = values;
        this.findings = findings;
        this.maxBytes = maxBytes;
    }

    static Field fill(Field field, Map<String, String> values, int maxBytes) {
        var filler = new VariableFiller(values, field.findings(), maxBytes);
        Node filled = filler.fill(field.node(), field::path);
        values.keySet().stream()
                .filter(name -> !filler.used.contains(name))
                .sorted()
                .forEach(name ->
                        field.findings().remark("The variable " + name + " is set, and the plan does not use it."));
        return new Field(field.path(), filled, field.findings());
    }

    /** What has no reference is not copied, since a plan may have half a million parts. */
    private Node fill(Node node, Supplier<String> path) {
        if (!refers(node)) {
            return node;
        } else if (node instanceof Node.Mapping mapping) {
            Map<String, Node.Entry> entries = new LinkedHashMap<>(mapping.entries());
            entries.replaceAll((key, entry) ->
                    new Node.Entry(entry.line(), fill(entry.value(), () -> Findings.child(path.get(), key))));
            return new Node.Mapping(node.line(), entries);
        } else if (node instanceof Node.Sequence list) {
            return new Node.Sequence(
                    node.line(),
                    IntStream.range(0, list.items().size())
                            .mapToObj(i -> fill(list.items().get(i), () -> path.get() + "[" + i + "]"))
                            .toList());
        }
        return new Node.Scalar(
                node.line(),
                PlanVariables.fill(
                        requireNonNull(((Node.Scalar) node).text()), name -> valueOf(name, path, node.line())),
                false);
    }

    private Optional<String> valueOf(String name, Supplier<String> path, int line) {
        used.add(name);
        String value = values.get(name);
        if (value == null) {
            findings.settle(new Fault(
                    path.get(),
                    line,
                    "the variable " + name + " is not set; give it with --var " + name + "=VALUE"
                            + Suggestions.nearest(name, List.copyOf(values.keySet()))
                                    .map(nearest -> ", or did you mean " + nearest + "?")
                                    .orElse("")));
            return Optional.empty();
        }
        added += value.length();
        if (added > maxBytes) {
            throw new PlanTooLargeException(new Fault(
                    "", line, "with its variables filled in, the plan is over the limit of " + maxBytes + " bytes"));
        }
        return Optional.of(value);
    }

    private static boolean refers(Node node) {
        if (node instanceof Node.Mapping mapping) {
            return mapping.entries().values().stream().anyMatch(entry -> refers(entry.value()));
        } else if (node instanceof Node.Sequence list) {
            return list.items().stream().anyMatch(VariableFiller::refers);
        }
        return node instanceof Node.Scalar scalar && scalar.text() != null && PlanVariables.areIn(scalar.text());
    }
}
