package dev.slipway.orchestrator.deployment;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.environment.EnvironmentScope;
import dev.slipway.orchestrator.environment.Instance;
import dev.slipway.orchestrator.environment.VolumeLocation;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.NodeState;
import dev.slipway.orchestrator.placement.Selector;
import dev.slipway.orchestrator.plan.Workload;
import dev.slipway.orchestrator.reconcile.Forecast;
import dev.slipway.orchestrator.reconcile.Target;
import dev.slipway.orchestrator.status.RefusalKind;
import dev.slipway.orchestrator.status.Refused;
import dev.slipway.orchestrator.status.Transfer;
import dev.slipway.schemas.plan.Volumes;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refuses a transfer before anything is stopped for it, and finds the node for a move. */
record TransferAdmission(EnvironmentScope scope, Fleet fleet) {

    private static final int MOST_NODES_TRIED = 20;

    Transfer admit(Transfer asked) throws Refused {
        Environment environment = scope.environment();
        VolumeLocation location = environment
                .volumes()
                .find(asked.workload(), asked.replica())
                .filter(found -> asked.volume() == null || found.volumes().contains(asked.volume()))
                .orElseThrow(() ->
                        new Refused(RefusalKind.NOT_FOUND, scope.name() + " has no volume " + asked.subject() + "."));
        boolean importing = asked.kind() == Transfer.Kind.IMPORT;
        List<String> copied = asked.volume() == null ? location.volumes() : List.of(asked.volume());
        refuseIf(copied.contains(Volumes.STACK), "A stack's data is in its cloud, and not on a node.");
        // A disk's header can name any file of the node's as its base.
        refuseIf(
                importing && location.volumes().contains(Volumes.VM_DISK),
                "A VM's disks cannot be imported. Deploy the disk as its artifact.");
        refuseIf(
                !importing && !Collections.disjoint(copied, location.findings().missing()),
                asked.subject() + " is MISSING on node " + location.node() + ".");
        refuseIf(
                !importing && Collections.disjoint(copied, location.withData()),
                "Nothing has been started on " + asked.subject() + " yet.");
        Optional<String> away = whyUnable(location.node());
        refuseIf(away.isPresent(), "The data is on " + location.node() + ", which " + away.orElse("") + ".");
        return asked.kind() == Transfer.Kind.MOVE
                ? asked.withToNode(destinationOf(asked, location, environment))
                : asked;
    }

    private String destinationOf(Transfer asked, VolumeLocation location, Environment environment) throws Refused {
        Workload workload = scope.current().plan().byName().get(asked.workload());
        if (workload != null) {
            refuseIf(
                    workload.everyNode(),
                    workload.name() + " has 'replicas: all', so each node keeps its own volumes.");
            refuseIf(
                    location.node().equals(workload.node()),
                    "The plan ties " + workload.name() + " to " + location.node()
                            + ". Deploy it without 'node' first, which restarts nothing.");
        }
        Map<String, Long> load = environment.instances().stream()
                .filter(Instance::isAssigned)
                .collect(Collectors.groupingBy(
                        Instance::placedNode,
                        Collectors.summingLong(
                                instance -> instance.workload().equals(asked.workload()) ? Integer.MAX_VALUE : 1L)));
        List<String> candidates = asked.toNode() != null
                ? List.of(asked.toNode())
                : fleet.all().stream()
                        .filter(node ->
                                node.state() == NodeState.ONLINE && !node.id().equals(location.node()))
                        .filter(node -> workload == null || Selector.selects(workload, node))
                        .map(Node::id)
                        .sorted(Comparator.comparing(id -> load.getOrDefault(id, 0L)))
                        .limit(MOST_NODES_TRIED)
                        .toList();
        String last = "no other node that its plan allows is online";
        for (String node : candidates) {
            Optional<String> obstacle = obstacleOn(node, workload, location, environment);
            if (obstacle.isEmpty()) {
                return node;
            }
            last = obstacle.get();
        }
        throw new Refused(
                RefusalKind.CONFLICT, asked.subject() + " cannot be moved: " + last.replaceFirst("\\.$", "") + ".");
    }

    private Optional<String> obstacleOn(
            String id, @Nullable Workload workload, VolumeLocation location, Environment environment) {
        Optional<String> unable = whyUnable(id);
        if (unable.isPresent() || id.equals(location.node()) || fleet.isDraining(id)) {
            return Optional.of(
                    "node " + id + " " + unable.orElse(id.equals(location.node()) ? "has it already" : "is draining"));
        } else if (workload != null
                && !Selector.selects(workload, fleet.find(id).orElseThrow())) {
            return Optional.of("its plan does not allow node " + id);
        }
        Target target = Target.of(scope.current().scaled())
                .withHeedsRetryTimes(any -> false)
                .withOutdated(instance ->
                        instance.workload().equals(location.workload()) && instance.replica() == location.replica());
        return new Forecast(target, environment.supposing(location, id), fleet)
                .obstacleTo(location.workload(), location.replica());
    }

    private Optional<String> whyUnable(String id) {
        Node node = fleet.find(id).orElse(null);
        return Optional.ofNullable(
                node == null
                        ? "is not known"
                        : node.state() == NodeState.LOST
                                ? "is lost"
                                : node.whereabouts() == null ? "has a worker of 0.1.0" : null);
    }

    private static void refuseIf(boolean condition, String message) throws Refused {
        if (condition) {
            throw new Refused(RefusalKind.CONFLICT, message);
        }
    }
}
