package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.NodeState;
import dev.slipway.orchestrator.plan.Resources;
import dev.slipway.orchestrator.plan.Wording;
import dev.slipway.orchestrator.plan.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Places the instances of one workload. It is optimistic: it goes by the nodes' last heartbeats, and a node has the
 * last word on its own capacity.
 */
public final class Placer {

    private static final Comparator<Rank> BEST_FIRST = Comparator.comparing(Rank::lacksDependency)
            .thenComparing(Rank::servesNobody)
            .thenComparingInt(Rank::cutOff)
            .thenComparing(Rank::unheard)
            .thenComparingInt(Rank::replicas)
            .thenComparing(Rank::mustDownload)
            .thenComparingInt(Rank::instances)
            .thenComparingInt(Rank::lot);

    private static final int GOLDEN_RATIO = 0x9E3779B1;

    private final int seed;
    private final Workload workload;
    private final Fleet fleet;
    private final Load load;
    private final Connectivity connectivity;
    private final List<Integer> ports;
    private final Set<String> holders;
    private final Map<List<String>, String> explanations = new HashMap<>();
    private @Nullable PriorityQueue<Rank> ranking;

    public Placer(String environment, Workload workload, Fleet fleet, Load load, Connectivity connectivity) {
        this.seed = (environment + "/" + workload.name()).hashCode();
        this.workload = workload;
        this.fleet = fleet;
        this.load = load;
        this.connectivity = connectivity;
        this.ports = workload.publishedPorts();
        String digest = workload.digest();
        this.holders = digest == null ? Set.of() : fleet.holdersOf(digest);
    }

    /** It is one that cannot use the dependencies only if no other can take the instance. */
    public Optional<Node> choose(PlacementRequest request) {
        if (request.required() != null) {
            return fleet.find(request.required()).filter(node -> canTake(node, request));
        }
        return stay(request).or(() -> best(request));
    }

    /** The previous node, if the instance can stay there. */
    public Optional<Node> stay(PlacementRequest request) {
        return fleet.find(request.previous())
                .filter(node -> canTake(node, request))
                .filter(connectivity.reachesDependencies());
    }

    /** The node that serves the most of {@code needy}, unless none serves any. The next best sign is {@code everyone}. */
    public Optional<Node> chooseToServe(PlacementRequest request, Coverage needy, Coverage everyone) {
        record Server(int needy, boolean staying, int everyone, Rank rank) {}
        return fleet.all().stream()
                .filter(node -> needy.gain(node) > 0 && canTake(node, request))
                .filter(connectivity.reachesDependencies())
                .map(node -> new Server(
                        needy.gain(node), node.id().equals(request.previous()), everyone.gain(node), rank(node)))
                .max(Comparator.comparingInt(Server::needy)
                        .thenComparing(Server::staying)
                        .thenComparingInt(Server::everyone)
                        .thenComparing(Server::rank, BEST_FIRST.reversed()))
                .map(server -> server.rank().node());
    }

    /** Whatever the addresses. */
    public boolean canTake(Node node, PlacementRequest request) {
        return obstacle(node, request) == null;
    }

    /** Counts an instance in the load of the node that has been chosen for it. */
    public void reserve(Node node, PlacementRequest request) {
        String id = node.id();
        load.add(id, workload.name(), ports);
        if (!id.equals(request.previous())) {
            load.reserve(id, workload.resources());
        }
    }

    /** Why {@link #choose} found nothing of use. */
    public String explain(PlacementRequest request) {
        String required = request.required();
        if (required != null) {
            return "node " + required + " "
                    + fleet.find(required)
                            .map(node -> Objects.requireNonNullElse(obstacle(node, request), "is not ready"))
                            .orElse("is not known");
        }
        return explanations.computeIfAbsent(request.refusedBy(), refusedBy -> {
            Map<String, Integer> counts = new TreeMap<>();
            fleet.all()
                    .forEach(node -> counts.merge(
                            Objects.requireNonNullElse(
                                    obstacle(node, request), "cannot use the address of a dependency"),
                            1,
                            Integer::sum));
            if (counts.isEmpty()) {
                return "there is no node";
            }
            return counts.entrySet().stream()
                    .map(count -> (count.getValue() == 1 ? "one node " : "each of " + count.getValue() + " nodes ")
                            + count.getKey())
                    .collect(Collectors.joining("; "));
        });
    }

    /** Keeps the nodes in a heap, so that placing n instances on n nodes does not cost n squared. */
    private Optional<Node> best(PlacementRequest request) {
        if (ranking == null) {
            ranking = new PriorityQueue<>(BEST_FIRST);
            fleet.all().stream().map(this::rank).forEach(ranking::add);
        }
        List<Rank> passedOver = new ArrayList<>();
        try {
            for (Rank top = ranking.poll(); top != null; top = ranking.poll()) {
                Rank fresh = rank(top.node());
                if (fresh.instances() != top.instances()) {
                    ranking.add(fresh);
                } else if (obstacle(top.node(), request) == null) {
                    passedOver.add(top);
                    return Optional.of(top.node());
                } else if (request.refusedBy().contains(top.node().id())) {
                    passedOver.add(top);
                }
            }
            return Optional.empty();
        } finally {
            ranking.addAll(passedOver);
        }
    }

    private Rank rank(Node node) {
        String id = node.id();

        return new Rank(
                node,
                !connectivity.reachesDependencies().test(node),
                !connectivity.servesDependents().test(node),
                connectivity.cutOff().applyAsInt(node),
                node.unheard(),
                load.replicas(id, workload.name()),
                !holders.contains(id),
                load.instances(id),
                lot(id));
    }

    /** Spreads environments that would otherwise all choose the same node. */
    private int lot(String node) {
        int mixed = (seed * GOLDEN_RATIO + node.hashCode()) * GOLDEN_RATIO;
        return (mixed ^ (mixed >>> 15)) * GOLDEN_RATIO;
    }

    private @Nullable String obstacle(Node node, PlacementRequest request) {
        String id = node.id();
        // An instance reserves the largest of its generations, so on its own node only the node can tell what fits.
        boolean staying = id.equals(request.previous());
        if (!Selector.selects(workload, node)) {
            return "lacks the labels " + new TreeMap<>(workload.nodeLabels());
        } else if (!Selector.canRun(workload, node)) {
            return "cannot run this type of workload";
        } else if (node.state() == NodeState.LOST) {
            return "is lost";
        } else if (node.state() == NodeState.DRAINING && !(staying && id.equals(request.required()))) {
            return "is draining";
        } else if (load.holdsAny(id, ports)) {
            return "already publishes one of the ports " + ports;
        } else if (request.refusedBy().contains(id)
                || !(staying || load.hasRoom(node.status(), workload.resources()))) {
            return "has no room for " + describe(workload.resources());
        }
        return null;
    }

    private static String describe(Resources resources) {
        List<String> parts = new ArrayList<>();
        if (resources.cpuMillis() > 0) {
            parts.add(Wording.cores(resources.cpuMillis()) + " cpu");
        }
        if (resources.memoryBytes() > 0) {
            parts.add(Wording.size(resources.memoryBytes()) + " of memory");
        }
        return parts.isEmpty() ? "it" : String.join(" and ", parts);
    }

    private record Rank(
            Node node,
            boolean lacksDependency,
            boolean servesNobody,
            int cutOff,
            boolean unheard,
            int replicas,
            boolean mustDownload,
            int instances,
            int lot) {}
}
