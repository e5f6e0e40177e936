package dev.slipway.orchestrator.placement;

import dev.slipway.orchestrator.fleet.Node;
import dev.slipway.orchestrator.fleet.Whereabouts;
import java.util.Collection;
import java.util.List;

/**
 * Nodes that can use the same addresses. A node can use an address if it is in one of that address's
 * {@link NodeAddress#zones}, so many nodes can be checked against many addresses without comparing each pair.
 */
public record NetworkZone(Kind kind, String name) {

    public enum Kind {
        MACHINE,
        SITE,
        /** Workers of 0.1.0. They do not say where they are, so every address is taken to reach them. */
        UNLOCATED,
        EVERYWHERE
    }

    public static final NetworkZone EVERYWHERE = new NetworkZone(Kind.EVERYWHERE, "");

    static final NetworkZone UNLOCATED = new NetworkZone(Kind.UNLOCATED, "");

    /** The zones that a node is in, the narrowest first. */
    public static List<NetworkZone> around(Node node) {
        Whereabouts whereabouts = node.whereabouts();
        if (whereabouts == null) {
            return List.of(UNLOCATED, EVERYWHERE);
        }
        String site = whereabouts.site();
        return site == null
                ? List.of(machine(whereabouts), EVERYWHERE)
                : List.of(machine(whereabouts), site(site), EVERYWHERE);
    }

    public static boolean isInAny(Node node, Collection<NetworkZone> zones) {
        return around(node).stream().anyMatch(zones::contains);
    }

    static NetworkZone machine(Whereabouts whereabouts) {
        return new NetworkZone(Kind.MACHINE, whereabouts.machine());
    }

    static NetworkZone site(String site) {
        return new NetworkZone(Kind.SITE, site);
    }
}
