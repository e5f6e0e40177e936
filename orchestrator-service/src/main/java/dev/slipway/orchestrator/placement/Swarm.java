package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.NodeState;
import dev.slipway.orchestrator.fleet.Whereabouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that have one artifact or are fetching it, as a tree in each network zone and in each region of that. A node is
 * only ever sent to nodes that joined before it, so nobody waits in a circle, and only one that can use none of them reads
 * the hub. Linked nodes and those that speak Kafka do not trust each other, and form separate trees.
 */
public final class Swarm {

    private static final int CHILDREN = 3;
    private static final int MAX_PEERS = 4;

    private final Fleet fleet;
    private final Map<TreeKey, Tree> trees = new HashMap<>();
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

    private List<String> attach(Node node) {
        Set<String> peers = new LinkedHashSet<>();
        keys(node, NetworkZone.around(node))
                .map(trees::get)
                .filter(Objects::nonNull)
                .forEach(tree -> peers.addAll(tree.nextPeers()));
        String url = node.peerUrl();
        if (url != null && node.state() != NodeState.LOST) {
            keys(node, NodeAddress.ofUrl(node, url).zones())
                    .forEach(key -> trees.computeIfAbsent(key, absent -> new Tree())
                            .urls
                            .add(url));
        }
        return peers.stream().limit(MAX_PEERS).toList();
    }

    private static Stream<TreeKey> keys(Node node, List<NetworkZone> zones) {
        boolean linked = isLinked(node);
        String region = node.labels().getOrDefault("region", "");
        return zones.stream()
                .flatMap(zone -> Stream.of(new TreeKey(linked, zone, region), new TreeKey(linked, zone, null)));
    }

    /** Of a node that serves nothing, only a site tells, which a gateway gives it. */
    private static boolean isLinked(Node node) {
        String url = node.peerUrl();
        Whereabouts whereabouts = node.whereabouts();
        return url != null ? url.startsWith("https:") : whereabouts != null && whereabouts.site() != null;
    }

    /** @param region null for all regions */
    private record TreeKey(
            boolean linked, NetworkZone zone, @Nullable String region) {}

    private static final class Tree {
        final List<String> urls = new ArrayList<>();
        private int children;

        /** A parent and the root. Nodes behind NAT ask without becoming members, so the parents may come round again. */
        List<String> nextPeers() {
            return List.of(urls.get((children++ / CHILDREN) % urls.size()), urls.get(0));
        }
    }
}
