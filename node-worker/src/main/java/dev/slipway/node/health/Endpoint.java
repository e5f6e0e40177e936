package dev.slipway.node.health;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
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

    /** Never through a proxy. The timeout holds for each read too. */
    Socket connect(Duration timeout) throws IOException {
        var socket = new Socket(Proxy.NO_PROXY);
        try {
            int millis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
            socket.setSoTimeout(millis);
            socket.connect(new InetSocketAddress(host, port), millis);
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** As a URL writes it. */
    public String address() {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }
}
