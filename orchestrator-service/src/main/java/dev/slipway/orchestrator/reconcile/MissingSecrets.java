package dev.slipway.orchestrator.reconcile;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.NodeState;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.plan.Plan;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The secrets that a plan names, and that neither the environment has nor, by their last heartbeats, its nodes. */
public final class MissingSecrets {

    private static final int MAX_LIST_LENGTH = 1000;

    private final Environment environment;
    private final Fleet fleet;
    private final Map<String, List<String>> byWorkload = new LinkedHashMap<>();

    private MissingSecrets(Environment environment, Fleet fleet) {
        this.environment = environment;
        this.fleet = fleet;
    }

    public static MissingSecrets of(Plan plan, Environment environment, Fleet fleet) {
        var missing = new MissingSecrets(environment, fleet);
        plan.workloads().forEach(missing::check);
        return missing;
    }

    /** Those that lack one, in the plan's order. */
    public List<String> workloads() {
        return List.copyOf(byWorkload.keySet());
    }

    public String message() {
        String list = byWorkload.entrySet().stream()
                .map(lack -> lack.getKey() + " needs " + String.join(", ", lack.getValue()))
                .collect(Collectors.joining("; "));
        return "Expected each secret in the environment or as a file on the workload's nodes, and some are in neither: "
                + Wording.shorten(list, MAX_LIST_LENGTH) + ". Set them with `slipway secret set`.";
    }

    private void check(Workload workload) {
        Set<String> names = new TreeSet<>(workload.secretNames());
        names.removeAll(environment.secretVersions(names).keySet());
        if (names.isEmpty()) {
            return;
        }
        List<Node> nodes = nodesFor(workload);
        List<Node> required = workload.everyNode() ? nodes : nodesWithVolumesOf(workload);
        names.removeIf(name -> nodes.stream().anyMatch(node -> mayHave(node, name))
                && required.stream().allMatch(node -> mayHave(node, name)));
        if (!names.isEmpty()) {
            byWorkload.put(workload.name(), List.copyOf(names));
        }
    }

    /** Lost nodes count only if there are no others, since a deployment passes them over. */
    private List<Node> nodesFor(Workload workload) {
        List<Node> suitable = fleet.all().stream()
                .filter(node -> Selector.selects(workload, node) && Selector.canRun(workload, node))
                .toList();
        List<Node> alive =
                suitable.stream().filter(node -> node.state() != NodeState.LOST).toList();
        return alive.isEmpty() ? suitable : alive;
    }

    /** The nodes to which volumes tie its replicas. */
    private List<Node> nodesWithVolumesOf(Workload workload) {
        return Layout.of(workload, Set.of(workload.name()), List.of(), environment, fleet).stream()
                .flatMap(position -> fleet.find(position.requiredNode()).stream())
                .toList();
    }

    private boolean mayHave(Node node, String name) {
        List<String> files = node.secretFiles();
        return files == null || files.contains(environment.name() + "/" + name);
    }
}
