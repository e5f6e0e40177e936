package dev.slipway.node.health;

import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a health check reaches a workload.
 *
 * @param forwarded whether a forwarder accepts each connection first, and closes it if nothing listens behind it
 * @param witness for a forwarder that also keeps a connection open while there is only silence behind it
 */
public record Endpoint(
        String host, int port, boolean forwarded, @Nullable Witness witness) {

    /** Sees the far side of a forwarder. */
    public interface Witness {

        /** Names the connections to this port that the workload has accepted and their clients have not closed. */
        Set<String> accepted() throws IOException;
    }

    public Endpoint(String host, int port, boolean forwarded) {
        this(host, port, forwarded, null);
    }

    /** As a URL writes it. */
    public String address() {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }
}
