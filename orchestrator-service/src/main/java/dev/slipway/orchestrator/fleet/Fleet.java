package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Store;
import dev.slipway.orchestrator.state.Table;
import dev.slipway.orchestrator.state.UnitOfWork;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The nodes as one environment partition knows them: its {@link #NODES} table, held in memory because placement
 * reads all of it. Decisions only ask; whoever applies a decision about a {@link FleetChange} also calls {@link #apply}.
 */
public final class Fleet {

    /** Node. */
    public static final Table<Node> NODES = new Table<>("fleet", Node.class);

    private final Map<String, Node> nodes = new TreeMap<>();

    /** From a digest to the nodes that have it in their caches. */
    private final Map<String, Set<String>> holders = new HashMap<>();

    private Fleet() {}

    public static Fleet load(Store store) {
        var fleet = new Fleet();
        new UnitOfWork(store).all(NODES.key()).forEach(node -> fleet.apply(FleetChange.of(node)));
        return fleet;
    }

    public void apply(FleetChange change) {
        Node facts = change.facts();
        String id = change.node();
        Node before = facts == null ? nodes.remove(id) : nodes.put(id, facts);
        if (before != null) {
            before.cached()
                    .forEach(digest -> holders.computeIfPresent(
                            digest, (key, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids));
        }
        if (facts != null) {
            facts.cached()
                    .forEach(digest -> holders.computeIfAbsent(digest, key -> new TreeSet<>())
                            .add(id));
        }
    }

    /** The nodes that have this artifact in their caches, sorted by ID. */
    public Set<String> holdersOf(String sha256) {
        return Collections.unmodifiableSet(holders.getOrDefault(sha256, Set.of()));
    }

    /** Sorted by ID. */
    public Collection<Node> all() {
        return Collections.unmodifiableCollection(nodes.values());
    }

    public Optional<Node> find(@Nullable String node) {
        return node == null ? Optional.empty() : Optional.ofNullable(nodes.get(node));
    }

    public boolean isLost(@Nullable String node) {
        return is(node, NodeState.LOST);
    }

    public boolean isDraining(@Nullable String node) {
        return is(node, NodeState.DRAINING);
    }

    /** Lost for so long that nobody waits for it any more. */
    public boolean isTimedOut(@Nullable String node) {
        return find(node).map(Node::timedOut).orElse(false);
    }

    /** Silent for long and yet not lost, since no gateway was there to hear it. */
    public boolean isUnheard(@Nullable String node) {
        return find(node).map(Node::unheard).orElse(false);
    }

    private boolean is(@Nullable String node, NodeState state) {
        return find(node).filter(facts -> facts.state() == state).isPresent();
    }
}
