package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.schemas.node.NodeFacts;
import dev.slipway.schemas.status.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The nodes that have one artifact or are fetching it, as a tree in each region. A node is only ever sent to nodes
 * that joined before it, so nobody waits in a circle and only the first reads the hub.
 */
public final class Swarm {

    private static final int CHILDREN = 3;

    private final Fleet fleet;
    private final List<String> everywhere = new ArrayList<>();
    private final Map<String, List<String>> regions = new HashMap<>();
    private final Map<String, List<String>> peersByNode = new HashMap<>();

    public Swarm(Fleet fleet, Stream<String> founders) {
        this.fleet = fleet;
        founders.forEach(this::join);
    }

    /** Adds the node unless it is there, and returns the URLs of its peers, best first. */
    public List<String> join(String node) {
        return peersByNode.computeIfAbsent(
                node, id -> fleet.find(id).map(this::attach).orElse(List.of()));
    }

    private List<String> attach(NodeFacts node) {
        List<String> region = regions.computeIfAbsent(
                node.getStatus().getLabels().getOrDefault("region", ""), name -> new ArrayList<>());
        Set<String> peers = new LinkedHashSet<>();
        String url = node.getPeerUrl();
        for (List<String> tree : List.of(region, everywhere)) {
            if (!tree.isEmpty()) {
                peers.add(tree.get((tree.size() - 1) / CHILDREN));
                peers.add(tree.get(0));
            }
            if (url != null && node.getStatus().getState() != NodeState.LOST) {
                tree.add(url);
            }
        }
        return List.copyOf(peers);
    }
}
