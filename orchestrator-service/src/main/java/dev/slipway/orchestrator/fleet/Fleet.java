package dev.slipway.orchestrator.fleet;

import dev.slipway.orchestrator.state.Ledger;
import dev.slipway.orchestrator.state.StoredState;
import dev.slipway.orchestrator.state.Tables;
import dev.slipway.schemas.node.FleetChange;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.status.NodeState;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The nodes as one environment partition knows them: its {@link Tables#FLEET} table, held in memory because placement
 * reads all of it. Decisions only ask; whoever applies a decision about a {@link FleetChange} also calls {@link #apply}.
 */
public final class Fleet {

    private final Map<String, NodeFacts> nodes = new TreeMap<>();

    /** From a digest to the nodes that have it in their caches. */
    private final Map<String, Set<String>> holders = new HashMap<>();

    private Fleet() {}

    public static Fleet load(StoredState state) {
        var fleet = new Fleet();
        new Ledger(state)
                .readAll(Tables.FLEET.key())
                .forEach(node -> fleet.apply(new FleetChange(node.getStatus().getId(), node, false, List.of(), null)));
        return fleet;
    }

    public void apply(FleetChange change) {
        NodeFacts facts = change.getFacts();
        String id = change.getNode();
        NodeFacts before = facts == null ? nodes.remove(id) : nodes.put(id, facts);
        if (before != null) {
            before.getCached()
                    .forEach(digest -> holders.computeIfPresent(
                            digest, (key, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids));
        }
        if (facts != null) {
            facts.getCached()
                    .forEach(digest -> holders.computeIfAbsent(digest, key -> new TreeSet<>())
                            .add(id));
        }
    }

    /** The nodes that have this artifact in their caches, sorted by ID. */
    public Set<String> holdersOf(String sha256) {
        return Collections.unmodifiableSet(holders.getOrDefault(sha256, Set.of()));
    }

    /** Sorted by ID. */
    public Collection<NodeFacts> all() {
        return Collections.unmodifiableCollection(nodes.values());
    }

    public Optional<NodeFacts> find(@Nullable String node) {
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
        return find(node).map(NodeFacts::getTimedOut).orElse(false);
    }

    /** Silent for long and yet not lost, since no gateway was there to hear it. */
    public boolean isUnheard(@Nullable String node) {
        return find(node).map(NodeFacts::getUnheard).orElse(false);
    }

    private boolean is(@Nullable String node, NodeState state) {
        return find(node).filter(facts -> facts.getStatus().getState() == state).isPresent();
    }
}
