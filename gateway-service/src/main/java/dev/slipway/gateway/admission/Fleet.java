package dev.slipway.gateway.admission;

import dev.slipway.model.Suggestions;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.plan.WorkloadType;
import dev.slipway.schemas.status.Capacity;
import dev.slipway.schemas.status.NodeStatus;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The nodes that have registered, lost ones too, as a plan is checked against them. Only what can never fit is a fault. */
record Fleet(List<NodeStatus> nodes) {

    /** A fault of one workload, with the key under it that is to blame. */
    record Misfit(String key, String message) {}

    private static final int MAX_NAMES = 10;

    /** Most plans suit one of the first nodes, so only a plan that suits none is held against them all. */
    static List<Misfit> check(Workload workload, Collection<NodeStatus> nodes) {
        for (NodeStatus node : nodes) {
            if (hasName(workload, node)
                    && hasLabels(workload, node)
                    && node.getTypes().contains(typeOf(workload))
                    && fits(workload.getResources(), node.getCapacity())) {
                return List.of();
            }
        }
        return new Fleet(List.copyOf(nodes)).explain(workload);
    }

    /** The nodes that it names for its proxies and its waves. A misspelt wave would let the update go everywhere at once. */
    static List<Misfit> checkNamed(Workload workload, Collection<NodeStatus> nodes) {
        List<Misfit> misfits = new ArrayList<>();
        workload.getPorts()
                .forEach((name, port) -> Stream.ofNullable(port.getFront())
                        .flatMap(front -> front.getServedOn().stream())
                        .filter(named ->
                                nodes.stream().noneMatch(node -> node.getId().equals(named)))
                        .forEach(named -> misfits.add(new Misfit(
                                "ports." + name + ".servedOn", new Fleet(List.copyOf(nodes)).unknownNode(named)))));
        List<Wave> waves = workload.getUpdate().getWaves();
        for (int i = 0; i < waves.size(); i++) {
            Map<String, String> labels = waves.get(i).getNodeLabels();
            if (!labels.isEmpty()
                    && nodes.stream()
                            .noneMatch(node -> hasLabels(workload, node)
                                    && node.getLabels().entrySet().containsAll(labels.entrySet()))) {
                misfits.add(new Misfit(
                        "update.waves[" + i + "].nodeLabels", new Fleet(List.copyOf(nodes)).unknownLabels(labels)));
            }
        }
        return misfits;
    }

    private List<Misfit> explain(Workload workload) {
        List<Misfit> misfits = new ArrayList<>();
        List<NodeStatus> left = nodes;
        String pinned = workload.getNode();
        if (pinned != null) {
            left = narrow(left, node -> hasName(workload, node), "node", () -> unknownNode(pinned), misfits);
        }
        Map<String, String> labels = workload.getNodeLabels();
        if (!labels.isEmpty()) {
            left = narrow(left, node -> hasLabels(workload, node), "nodeLabels", () -> unknownLabels(labels), misfits);
        }
        // With no node at all, one fault says so, and the rest would only repeat it.
        if (workload.getType() != WorkloadType.UNKNOWN && (!nodes.isEmpty() || misfits.isEmpty())) {
            String type = typeOf(workload);
            List<NodeStatus> asked = left;
            left = narrow(
                    left, node -> node.getTypes().contains(type), "type", () -> unknownType(type, asked), misfits);
        }
        if (!left.isEmpty()) {
            Resources needed = workload.getResources();
            List<NodeStatus> asked = left;
            narrow(left, node -> fits(needed, node.getCapacity()), "resources", () -> tooLarge(needed, asked), misfits);
        }
        return misfits;
    }

    /** A rule that no node passes is reported and then left out, so that the later rules are still checked. */
    private static List<NodeStatus> narrow(
            List<NodeStatus> nodes,
            Predicate<NodeStatus> rule,
            String key,
            Supplier<String> message,
            List<Misfit> misfits) {
        List<NodeStatus> passing = nodes.stream().filter(rule).toList();
        if (passing.isEmpty()) {
            misfits.add(new Misfit(key, message.get()));
            return nodes;
        }
        return passing;
    }

    private String unknownNode(String name) {
        List<String> ids = nodes.stream().map(NodeStatus::getId).toList();
        String hint = Suggestions.nearest(name, ids)
                .map(nearest -> "did you mean '" + nearest + "'?")
                .orElse(ids.isEmpty() ? "nor has any other" : "the nodes are " + some(ids.stream()));
        return "no node named '" + name + "' has registered; " + hint;
    }

    private String unknownLabels(Map<String, String> labels) {
        String known = some(nodes.stream().flatMap(node -> pairs(node.getLabels())));
        return "no node that may run this has the labels " + some(pairs(labels)) + "; "
                + (known.isEmpty() ? "no node has labels" : "the labels in use are " + known);
    }

    private String unknownType(String type, List<NodeStatus> asked) {
        if (asked.isEmpty()) {
            return "no node runs the type " + type + ", because no node has registered";
        }
        String reasons = some(asked.stream()
                .filter(node -> node.getUnavailableTypes().containsKey(type))
                .map(node ->
                        "on " + node.getId() + ": " + node.getUnavailableTypes().get(type)));
        return (asked.size() == nodes.size() ? "no node" : "no matching node") + " runs the type " + type
                + (reasons.isEmpty() ? "" : "; " + reasons);
    }

    private static boolean hasName(Workload workload, NodeStatus node) {
        return workload.getNode() == null || node.getId().equals(workload.getNode());
    }

    private static boolean hasLabels(Workload workload, NodeStatus node) {
        return node.getLabels().entrySet().containsAll(workload.getNodeLabels().entrySet());
    }

    private static String typeOf(Workload workload) {
        return workload.getType().name().toLowerCase(Locale.ROOT);
    }

    private static boolean fits(Resources needed, Capacity capacity) {
        return needed.getCpuMillis() <= Math.round(capacity.getCpu() * 1000)
                && needed.getMemoryBytes() <= capacity.getMemory();
    }

    private static String tooLarge(Resources needed, List<NodeStatus> asked) {
        Stream<String> offers = asked.stream()
                .sorted(Comparator.comparingLong(node -> -node.getCapacity().getMemory()))
                .map(node -> node.getId() + " has "
                        + amounts(
                                node.getCapacity().getCpu(), node.getCapacity().getMemory()));
        return "no node that may run this has " + amounts(needed.getCpuMillis() / 1000.0, needed.getMemoryBytes())
                + "; " + some(offers);
    }

    private static String amounts(double cpu, long memory) {
        return "cpu " + BigDecimal.valueOf(cpu).stripTrailingZeros().toPlainString() + " and memory " + (memory >> 20)
                + "Mi";
    }

    private static Stream<String> pairs(Map<String, String> labels) {
        return labels.entrySet().stream()
                .map(label -> label.getKey() + "=" + label.getValue())
                .sorted();
    }

    private static String some(Stream<String> names) {
        List<String> all = names.distinct().toList();
        String listed = all.stream().limit(MAX_NAMES).collect(Collectors.joining(", "));
        return all.size() > MAX_NAMES ? listed + " and " + (all.size() - MAX_NAMES) + " more" : listed;
    }
}
