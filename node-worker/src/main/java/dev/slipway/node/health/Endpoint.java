package dev.slipway.node.health;

/**
 * Where a health check reaches a workload.
 *
 * @param forwarded whether a forwarder accepts each connection first, and closes it if nothing listens behind it
 */
public record Endpoint(String host, int port, boolean forwarded) {

    /** As a URL writes it. */
    public String address() {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }
}
