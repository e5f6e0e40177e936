package dev.slipway.orchestrator.simulation;

import dev.slipway.schemas.node.Whereabouts;

/** Where simulated nodes can be. */
public final class NodeLocations {

    private NodeLocations() {}

    public static Whereabouts loopback(String machine) {
        return new Whereabouts("127.0.0.1", machine, null, false);
    }

    /** A machine of its own, which speaks Kafka. */
    public static Whereabouts reachable(String host) {
        return new Whereabouts(host, host, null, false);
    }

    /** A machine of its own, which is seen under its own address. */
    public static Whereabouts linked(String host) {
        return new Whereabouts(host, host, host, false);
    }

    public static Whereabouts behindNat(String host, String site) {
        return new Whereabouts(host, host + "@" + site, site, true);
    }
}
