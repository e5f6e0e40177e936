package dev.slipway.orchestrator.rollout;

import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.plan.Plan;
import dev.slipway.schemas.plan.SecretNames;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.NodeState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The secrets that a plan names, and that neither the environment has nor, by their last heartbeats, its nodes. */
public final class MissingSecrets {

    private static final int MAX_LIST_LENGTH = 1000;

    private final Roster roster;
    private final Fleet fleet;
    private final Map<String, List<String>> byWorkload = new LinkedHashMap<>();

    private MissingSecrets(Roster roster, Fleet fleet) {
        this.roster = roster;
        this.fleet = fleet;
    }

    public static MissingSecrets of(Plan plan, Roster roster, Fleet fleet) {
        var missing = new MissingSecrets(roster, fleet);
        plan.getWorkloads().forEach(missing::check);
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
        Set<String> names = new TreeSet<>(SecretNames.all(workload));
        names.removeAll(roster.secretVersions(names).keySet());
        if (names.isEmpty()) {
            return;
        }
        List<NodeFacts> nodes = nodesFor(workload);
        List<NodeFacts> required = workload.getEveryNode() ? nodes : homesOf(workload);
        names.removeIf(name -> nodes.stream().anyMatch(node -> mayHave(node, name))
                && required.stream().allMatch(node -> mayHave(node, name)));
        if (!names.isEmpty()) {
            byWorkload.put(workload.getName(), List.copyOf(names));
        }
    }

    /** Lost nodes count only if there are no others, since a deployment passes them over. */
    private List<NodeFacts> nodesFor(Workload workload) {
        List<NodeFacts> suitable = fleet.all().stream()
                .filter(node -> Selector.selects(workload, node) && Selector.canRun(workload, node))
                .toList();
        List<NodeFacts> alive = suitable.stream()
                .filter(node -> node.getStatus().getState() != NodeState.LOST)
                .toList();
        return alive.isEmpty() ? suitable : alive;
    }

    /** The nodes to which volumes tie its replicas. */
    private List<NodeFacts> homesOf(Workload workload) {
        return Layout.of(workload, List.of(), roster, fleet).stream()
                .flatMap(slot -> fleet.find(slot.requiredNode).stream())
                .toList();
    }

    private boolean mayHave(NodeFacts node, String name) {
        List<String> files = node.getSecretFiles();
        return files == null || files.contains(roster.environment() + "/" + name);
    }
}
