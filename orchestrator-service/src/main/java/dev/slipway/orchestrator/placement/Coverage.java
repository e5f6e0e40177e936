package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Node;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Clients that are still without an address that they can use. */
public final class Coverage {

    private final Map<NetworkZone, BitSet> byZone = new HashMap<>();
    private final BitSet unserved = new BitSet();
    private int clients;

    /** A client that is served by an address of any of these zones. */
    public void add(Collection<NetworkZone> zones) {
        int client = clients++;
        zones.forEach(
                zone -> byZone.computeIfAbsent(zone, absent -> new BitSet()).set(client));
        unserved.set(client);
    }

    public int unserved() {
        return unserved.cardinality();
    }

    /** How many of them addresses of these zones would serve. */
    public int gain(Collection<NetworkZone> zones) {
        return within(zones).cardinality();
    }

    /** The same for the next instance on this node. */
    public int gain(Node node) {
        return unserved.isEmpty() ? 0 : gain(NodeAddress.of(node).zones());
    }

    public void serve(Collection<NetworkZone> zones) {
        unserved.andNot(within(zones));
    }

    private BitSet within(Collection<NetworkZone> zones) {
        var found = new BitSet();
        zones.stream().map(byZone::get).filter(Objects::nonNull).forEach(found::or);
        found.and(unserved);
        return found;
    }
}
