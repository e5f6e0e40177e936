package dev.slipway.node.health;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Passes if the workload takes a connection. */
public record TcpProbe(Endpoint endpoint) implements Probe {

    /** A forwarder gets this part of the timeout to hang up. */
    private static final int FORWARDER_SHARE = 6;

    private static final int WITNESS_PAUSE_MILLIS = 50;

    @Override
    public String expectation() {
        return "a listener on port " + endpoint.port();
    }

    @Override
    public Optional<Finding> ask(Duration timeout) throws IOException {
        Endpoint.Witness witness = endpoint.witness();
        Set<String> earlier = witness == null ? Set.of() : witness.accepted();
        try (Socket socket = endpoint.connect(timeout)) {
            boolean reached = witness == null
                    ? !(endpoint.forwarded() && hangsUp(socket, timeout))
                    : isAccepted(socket, witness, earlier, timeout);
            return reached ? Optional.empty() : Optional.of(new Finding("nothing listening behind the port"));
        }
    }

    /** Any new connection proves a listener, so it does not matter which one is the check's own. */
    private static boolean isAccepted(Socket socket, Endpoint.Witness witness, Set<String> earlier, Duration timeout)
            throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        socket.setSoTimeout(WITNESS_PAUSE_MILLIS);
        while (earlier.containsAll(witness.accepted())) {
            try {
                return socket.getInputStream().read() >= 0 || !earlier.containsAll(witness.accepted());
            } catch (SocketTimeoutException e) {
                if (System.nanoTime() - deadline >= 0) {
                    throw e;
                }
            }
        }
        return true;
    }

    private static boolean hangsUp(Socket socket, Duration timeout) throws IOException {
        socket.setSoTimeout((int) Math.max(1, timeout.toMillis() / FORWARDER_SHARE));
        try {
            return socket.getInputStream().read() < 0;
        } catch (SocketTimeoutException e) {
            return false;
        }
    }
}
