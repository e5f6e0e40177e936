package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.definition.Plans;
import dev.slipway.orchestrator.definition.Wording;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.plan.Resources;
import dev.slipway.schemas.plan.Workload;
import dev.slipway.schemas.status.NodeState;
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
        this.seed = (environment + "/" + workload.getName()).hashCode();
        this.workload = workload;
        this.fleet = fleet;
        this.load = load;
        this.connectivity = connectivity;
        this.ports = Plans.publishedPorts(workload);
        String digest = Plans.digest(workload);
        this.holders = digest == null ? Set.of() : fleet.holdersOf(digest);
    }

    /** It is one that cannot use the dependencies only if no other can take the instance. */
    public Optional<NodeFacts> choose(Wish wish) {
        if (wish.required() != null) {
            return fleet.find(wish.required()).filter(node -> canTake(node, wish));
        }
        return stay(wish).or(() -> best(wish));
    }

    /** The previous node, if the instance can stay there. */
    public Optional<NodeFacts> stay(Wish wish) {
        return fleet.find(wish.previous())
                .filter(node -> canTake(node, wish))
                .filter(connectivity.reachesDependencies());
    }

    /** The node that serves the most of {@code needy}, unless none serves any. The next best sign is {@code everyone}. */
    public Optional<NodeFacts> chooseToServe(Wish wish, Coverage needy, Coverage everyone) {
        record Server(int needy, boolean staying, int everyone, Rank rank) {}
        return fleet.all().stream()
                .filter(node -> needy.gain(node) > 0 && canTake(node, wish))
                .filter(connectivity.reachesDependencies())
                .map(node -> new Server(
                        needy.gain(node),
                        node.getStatus().getId().equals(wish.previous()),
                        everyone.gain(node),
                        rank(node)))
                .max(Comparator.comparingInt(Server::needy)
                        .thenComparing(Server::staying)
                        .thenComparingInt(Server::everyone)
                        .thenComparing(Server::rank, BEST_FIRST.reversed()))
                .map(server -> server.rank().node());
    }

    /** Whatever the addresses. */
    public boolean canTake(NodeFacts node, Wish wish) {
        return obstacle(node, wish) == null;
    }

    /** Counts an instance in the load of the node that has been chosen for it. */
    public void reserve(NodeFacts node, Wish wish) {
        String id = node.getStatus().getId();
        load.add(id, workload.getName(), ports);
        if (!id.equals(wish.previous())) {
            load.reserve(id, workload.getResources());
        }
    }

    /** Why {@link #choose} found nothing of use. */
    public String explain(Wish wish) {
        String required = wish.required();
        if (required != null) {
            return "node " + required + " "
                    + fleet.find(required)
                            .map(node -> Objects.requireNonNullElse(obstacle(node, wish), "is not ready"))
                            .orElse("is not known");
        }
        return explanations.computeIfAbsent(wish.refusedBy(), refusedBy -> {
            Map<String, Integer> counts = new TreeMap<>();
            fleet.all()
                    .forEach(node -> counts.merge(
                            Objects.requireNonNullElse(obstacle(node, wish), "cannot use the address of a dependency"),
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
    private Optional<NodeFacts> best(Wish wish) {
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
                } else if (obstacle(top.node(), wish) == null) {
                    passedOver.add(top);
                    return Optional.of(top.node());
                } else if (wish.refusedBy().contains(top.node().getStatus().getId())) {
                    passedOver.add(top);
                }
            }
            return Optional.empty();
        } finally {
            ranking.addAll(passedOver);
        }
    }

    private Rank rank(NodeFacts node) {
        String id = node.getStatus().getId();

        return new Rank(
                node,
                !connectivity.reachesDependencies().test(node),
                !connectivity.servesDependents().test(node),
                node.getUnheard(),
                load.replicas(id, workload.getName()),
                !holders.contains(id),
                load.instances(id),
                lot(id));
    }

    /** Spreads environments that would otherwise all choose the same node. */
    private int lot(String node) {
        int mixed = (seed * GOLDEN_RATIO + node.hashCode()) * GOLDEN_RATIO;
        return (mixed ^ (mixed >>> 15)) * GOLDEN_RATIO;
    }

    private @Nullable String obstacle(NodeFacts node, Wish wish) {
        String id = node.getStatus().getId();
        // An instance reserves the largest of its generations, so on its own node only the node can tell what fits.
        boolean staying = id.equals(wish.previous());
        if (!Selector.selects(workload, node)) {
            return "lacks the labels " + new TreeMap<>(workload.getNodeLabels());
        } else if (!Selector.canRun(workload, node)) {
            return "cannot run this type of workload";
        } else if (node.getStatus().getState() == NodeState.LOST) {
            return "is lost";
        } else if (node.getStatus().getState() == NodeState.DRAINING && !(staying && id.equals(wish.required()))) {
            return "is draining";
        } else if (load.holdsAny(id, ports)) {
            return "already publishes one of the ports " + ports;
        } else if (wish.refusedBy().contains(id)
                || !(staying || load.hasRoom(node.getStatus(), workload.getResources()))) {
            return "has no room for " + describe(workload.getResources());
        }
        return null;
    }

    private static String describe(Resources resources) {
        List<String> parts = new ArrayList<>();
        if (resources.getCpuMillis() > 0) {
            parts.add(Wording.cores(resources.getCpuMillis()) + " cpu");
        }
        if (resources.getMemoryBytes() > 0) {
            parts.add(Wording.size(resources.getMemoryBytes()) + " of memory");
        }
        return parts.isEmpty() ? "it" : String.join(" and ", parts);
    }

    private record Rank(
            NodeFacts node,
            boolean lacksDependency,
            boolean servesNobody,
            boolean unheard,
            int replicas,
            boolean mustDownload,
            int instances,
            int lot) {}
}
